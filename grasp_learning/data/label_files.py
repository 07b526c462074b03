"""What the label formats share: the size limit, rows of text, and which labels count."""

import math
from pathlib import Path

from grasp_core.errors import InputError
from grasp_core.rectangle import Rectangle
from grasp_core.tables import as_number, read_data

MAX_LABEL_BYTES = 5_000_000


def is_usable(rectangle: Rectangle) -> bool:
    total = rectangle.x + rectangle.y + rectangle.width + rectangle.height + rectangle.angle
    return math.isfinite(total) and rectangle.width > 0 and rectangle.height > 0


def read_table(path: Path, columns: tuple[str, ...]) -> list[list[float]]:
    """Rows of one number for each of `columns`."""
    rows = []
    for line, cells in read_data(path, MAX_LABEL_BYTES):
        rows.append([number for number in map(as_number, cells) if number is not None])
        if not len(rows[-1]) == len(cells) == len(columns):
            raise InputError(
                f"{path}, line {line}: {' '.join(cells)[:60]!r} is cut off or not the "
                f"{len(columns)} numbers {', '.join(columns)}. Mend or remove that label."
            )
    return rows
