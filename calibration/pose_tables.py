"""Tables of poses, as a script or a spreadsheet saves them.

A row is a key (an image's name, or a time), a position and a quaternion. A header may name the
columns in any order. Without one they are: key, x, y, z, qx, qy, qz, qw.
"""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from grasp_core.errors import InputError
from grasp_core.files import read_bytes
from grasp_core.pose import Array

POSE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")
MAX_TABLE_BYTES = 30_000_000
_SEPARATORS = ",;\t| "
_SAMPLE_LINES = 50
_UNIT_TOLERANCE = 1e-2
_KEY_NAMES = ("image", "file", "filename", "name", "t", "time", "timestamp", "stamp")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_COMMENT = re.compile(r"#(?![A-Z]+[/!?])")  # but not a spreadsheet's #REF! or #N/A

_Row = tuple[int, list[str]]  # the line's number, and its cells


@dataclass(frozen=True, eq=False)
class PoseTable:
    keys: list[str]
    poses: Array  # (n, 4, 4)
    lines: list[int]  # where each row is in the file


def read_pose_table(path: Path, max_bytes: int = MAX_TABLE_BYTES) -> PoseTable:
    text = read_bytes(path, max_bytes).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")
    lines = list(io.StringIO(text, newline=None))
    separator = max(_SEPARATORS, key=lambda each: _count_pose_rows(lines, each))
    try:
        rows = _split(lines, separator)
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None
    columns, header, rows = _find_columns(path, rows)

    keys: list[tuple[str, int]] = []
    values: list[list[float]] = []
    for line, cells in rows:
        is_units = not values and not any(map(str.isdigit, "".join(cells)))
        if is_units or cells == header:  # the header repeats where two tables were joined
            continue
        if len(cells) <= max(columns) or len(cells) > len(header or cells[:8]):
            raise InputError(
                f"{path}, line {line}: expected {len(header) or 8} cells, found {len(cells)}."
            )
        key, *numbers = (cells[column] for column in columns)
        keys.append((key, line))
        values.append([parse_number(number, path, line) for number in numbers])
    line_numbers = [line for _, line in keys]
    poses = _as_poses(np.array(values).reshape(-1, 7), path, line_numbers)
    return PoseTable([key for key, _ in keys], poses, line_numbers)


def parse_number(cell: str, path: Path, line: int) -> float:
    """With a decimal point or comma."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(cell) or not np.isfinite(value := float(cell.replace(",", "."))):
        raise InputError(f"{path}, line {line}: {cell[:40]!r} is not a plain number.")
    return value


def _split(lines: list[str], separator: str) -> list[_Row]:
    """The rows that hold something and are no comment, without their trailing empty cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and (not _COMMENT.match(cells[0]) or _is_header(cells)):
            rows.append((reader.line_num, cells))
    return rows


def _count_pose_rows(lines: list[str], separator: str) -> int:
    rows = (line[:1000].split(separator) for line in lines[:_SAMPLE_LINES])
    cells = ([cell.strip().strip('"').strip() for cell in row] for row in rows)
    return sum(_has_pose(row) or _is_header(row) for row in cells)


def _has_pose(cells: list[str]) -> bool:
    """Most of one is enough: a row with a slip in it is reported, not taken for a title."""
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= 4


def _column_name(cell: str) -> str:
    """'Q_x' is qx, and 'X (m)' is x."""
    return re.sub(r"[(\[].*|[\W_]", "", cell.lower())


def _is_header(cells: list[str]) -> bool:
    return len({_column_name(cell) for cell in cells} & set(POSE_COLUMNS)) >= 3


def _find_columns(path: Path, rows: list[_Row]) -> tuple[list[int], list[str], list[_Row]]:
    """Where the key and the pose are in a row; the header, if any; and the rows of data."""
    first = next((at for at, (_, cells) in enumerate(rows) if _has_pose(cells)), len(rows))
    headers = [at for at, (_, cells) in enumerate(rows[:first]) if _is_header(cells)]
    wanted = f"image (or t), {', '.join(POSE_COLUMNS)}"
    if not headers:
        # A header in other words might put w first, so it cannot be passed over like a title.
        if first == len(rows) or (first and len(rows[first - 1][1]) >= 8):
            raise InputError(f"{path} needs the columns {wanted}.")
        return list(range(8)), [], rows[first:]

    line, header = rows[headers[-1]]
    names = [_column_name(cell) for cell in header]
    for name in POSE_COLUMNS:
        if names.count(name) != 1:
            problem = "twice" if name in names else "nowhere"
            raise InputError(f"{path}, line {line}: {name} is {problem} in the header ({wanted}).")
    others = [at for at, name in enumerate(names) if name not in POSE_COLUMNS]
    keys = [names.index(name) for name in _KEY_NAMES if name in names] or others
    if not keys:
        raise InputError(f"{path}, line {line}: no column names the image or time ({wanted}).")
    return [keys[0], *map(names.index, POSE_COLUMNS)], header, rows[headers[-1] + 1 :]


def _as_poses(values: Array, path: Path, lines: list[int]) -> Array:
    lengths = np.linalg.norm(values[:, 3:], axis=1)
    for row in np.flatnonzero(np.abs(lengths - 1) > _UNIT_TOLERANCE):
        raise InputError(
            f"{path}, line {lines[row]}: the quaternion has length {lengths[row]:.3g}, not 1."
        )
    poses = np.tile(np.eye(4), (len(values), 1, 1))
    if len(values):
        poses[:, :3, :3] = Rotation.from_quat(values[:, 3:]).as_matrix()
        poses[:, :3, 3] = values[:, :3]
    return poses
