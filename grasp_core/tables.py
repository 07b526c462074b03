"""Tables of text, as a script, a person or a spreadsheet saves them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from grasp_core.errors import InputError
from grasp_core.files import read_text

# The one wins whose numbers weigh most. The heavy ones are seldom there for another reason, and of
# the other two a space comes first, as the commas between spaces are decimal.
_SEPARATORS = {";": 2, "\t": 2, "|": 2, " ": 1, ",": 1}
_SAMPLE_LINES = 50
_MAX_HEADER = 1000  # characters
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
_COMMENT = re.compile(r'(^[\s"]*|\s)#(?![A-Z]+[/!?])')  # but not a spreadsheet's #REF! or #N/A


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end


def read_rows(
    path: Path, limit: int, is_header: Callable[[list[str]], bool] = lambda cells: False
) -> list[Row]:
    """The rows that hold something. Of the # comments, only a header is kept."""

    def kept(line: str) -> str:
        if not (comment := _COMMENT.match(line)):
            return line
        text = line[: comment.end() - 1].strip() + line[comment.end() :].lstrip()
        rows = (row for it in _SEPARATORS for row in _split([text[:_MAX_HEADER]], it))
        return text if any(is_header(row.cells) for row in rows) else ""

    return _rows([kept(line) for line in _lines(path, limit)], path)


def read_data(path: Path, limit: int) -> list[Row]:
    """The rows under any titles and headers, of a table whose rows begin with a number. Empty
    cells are left out, and so is a comment at the end of a row."""

    def is_title(row: Row) -> bool:
        """A first row with one damaged cell must not pass for one."""
        words = " ".join(row.cells).replace(";", " ").split()
        numeric = as_number(words[0]) is not None or words[0][0].isdigit()
        return not numeric and 2 * count_numbers(words) <= len(words)

    lines = [_COMMENT.split(line, maxsplit=1)[0] for line in _lines(path, limit)]
    filled = (
        Row(line, [it for it in cells if it.strip(",; \t")]) for line, cells in _rows(lines, path)
    )
    rows = [row for row in filled if row.cells]
    if not (data := list(dropwhile(is_title, rows))) and rows:
        raise InputError(f"{path} has no row that starts with a number. Restore or empty it.")
    return data


def as_number(cell: str) -> float | None:
    """With a decimal point or comma, and without the brackets of a printed array."""
    text = cell.strip("[] ").replace("\N{MINUS SIGN}", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def count_numbers(cells: Sequence[str]) -> int:
    return sum(as_number(cell) is not None for cell in cells)


def as_cell(value: object) -> object:
    """What to write into a table."""
    if isinstance(value, float):
        return f"{value:.6f}"
    # A spreadsheet would run text that starts like a formula, such as a mesh file's name.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def _lines(path: Path, limit: int) -> list[str]:
    text = read_text(path, limit).replace("\N{NO-BREAK SPACE}", " ")
    return io.StringIO(text, newline=None).readlines()


def _rows(lines: list[str], path: Path) -> list[Row]:
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))

    def fit(separator: str) -> tuple[int, int]:
        """Without any number, as in a bare header, the number of cells decides."""
        cells = [cell for row in _split(sample, separator) for cell in row.cells]
        numbers = count_numbers(cells)
        return _SEPARATORS[separator] * numbers, 0 if numbers else len(cells)

    try:
        return list(_split(lines, max(_SEPARATORS, key=fit)))
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    spaced = (line.replace("\t", " ") if separator == " " else line for line in lines)
    reader = csv.reader(spaced, delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(reader.line_num, cells)
