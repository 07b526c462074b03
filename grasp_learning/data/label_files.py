"""What the label formats share: the size limit, rows of text, and which labels count."""

import math
import re
from pathlib import Path

from grasp_core.errors import InputError
from grasp_core.files import read_bytes
from grasp_core.rectangle import Rectangle

MAX_LABEL_BYTES = 5_000_000

_STARTS_WITH_NUMBER = re.compile(r"""[\s"',;]*[-+\u2212]?([.,]?\d|nan\b|inf\b)""", re.IGNORECASE)


def is_usable(rectangle: Rectangle) -> bool:
    total = rectangle.x + rectangle.y + rectangle.width + rectangle.height + rectangle.angle
    return math.isfinite(total) and rectangle.width > 0 and rectangle.height > 0


def read_text(path: Path, limit: int = MAX_LABEL_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_lines(path: Path) -> list[tuple[int, str]]:
    """With their numbers, and without blank rows, # comments and the titles above the data."""
    lines = [
        (number, content)
        for number, line in enumerate(read_text(path).splitlines(), start=1)
        if (content := line.partition("# ")[0].strip().strip('",; \t'))
    ]
    for index, (_, line) in enumerate(lines):
        if not _is_title(line):
            return lines[index:]
    if lines:
        raise InputError(f"{path} has no row that starts with a number. Restore or empty it.")
    return []


def read_table(path: Path, columns: tuple[str, ...]) -> list[list[float]]:
    """Rows of one number for each of `columns`."""
    rows = []
    for number, line in read_lines(path):
        try:
            row = [float(cell) for cell in _cells(line)]
        except ValueError:
            row = []
        if len(row) != len(columns):
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} is cut off or not the {len(columns)} "
                f"numbers {', '.join(columns)}. Mend or remove that label."
            )
        rows.append(row)
    return rows


def _is_title(line: str) -> bool:
    """A first row with one damaged cell must not pass for a title."""
    numeric = [bool(_STARTS_WITH_NUMBER.match(cell)) for cell in _cells(line)]
    return not _STARTS_WITH_NUMBER.match(line) and sum(numeric) <= 2 * numeric.count(False)


def _cells(line: str) -> list[str]:
    """Where something else separates the cells, a comma inside a number is a decimal comma."""
    cells = [cell.strip(",") for cell in re.findall(r'[^\s;"]+', line) if cell != ","]
    if len(cells) == 1:
        return cells[0].split(",")
    return [cell.replace(",", ".") for cell in cells]
