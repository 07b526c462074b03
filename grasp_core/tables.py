"""Tables of text, as a script, a person or a spreadsheet saves them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from grasp_core.errors import InputError
from grasp_core.files import read_text

# Of two that give as many numbers, the earlier wins: between semicolons, commas are decimal.
_SEPARATORS = ";\t| ,"
_SAMPLE_LINES = 50
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![A-Z]+[/!?])")  # but not a spreadsheet's #REF! or #N/A


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end


def read_rows(
    path: Path, limit: int, is_header: Callable[[list[str]], bool] = lambda cells: False
) -> list[Row]:
    """The rows that hold something. Of the # comments, only a header is kept."""
    lines = io.StringIO(read_text(path, limit), newline=None).readlines()
    comments = {number for number, line in enumerate(lines, start=1) if _COMMENT.match(line)}
    for number in comments:
        lines[number - 1] = lines[number - 1].lstrip(" \t#")

    def rows(separator: str, count: int | None = None) -> Iterator[Row]:
        split = _split(lines[:count], separator)
        return (row for row in split if row.line not in comments or is_header(row.cells))

    def fit(separator: str) -> tuple[int, int]:
        sample = rows(separator, len(comments) + _SAMPLE_LINES)
        cells = [cell for row in sample for cell in row.cells]
        return count_numbers(cells), len(cells)

    try:
        return list(rows(max(_SEPARATORS, key=fit)))
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None


def read_data(path: Path, limit: int) -> list[Row]:
    """The rows under any titles and headers, of a table whose rows begin with a number."""

    def is_title(row: Row) -> bool:
        """A first row with one damaged cell must not pass for one."""
        words = " ".join(row.cells).replace(";", " ").split()
        return as_number(row.cells[0]) is None and 2 * count_numbers(words) <= len(words)

    rows = read_rows(path, limit)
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


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    spaced = (line.replace("\t", " ") if separator == " " else line for line in lines)
    reader = csv.reader(spaced, delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(reader.line_num, cells)
