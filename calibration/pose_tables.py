"""Tables of poses, as a script or a spreadsheet saves them.

A row is a key (an image's name, or a time), a position and a quaternion. A header may name the
columns in any order. Without one they are: key, x, y, z, qx, qy, qz, qw.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_core.tables import Row, as_number, count_numbers, read_rows

POSE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")
MAX_TABLE_BYTES = 30_000_000
_UNIT_TOLERANCE = 1e-2
_KEY_NAMES = ("image", "file", "filename", "name", "t", "time", "timestamp", "stamp")


@dataclass(frozen=True, eq=False)
class PoseTable:
    keys: list[str]
    poses: Array  # (n, 4, 4)
    lines: list[int]  # where each row is in the file


def read_pose_table(path: Path, max_bytes: int = MAX_TABLE_BYTES) -> PoseTable:
    columns, header, rows = _find_columns(path, read_rows(path, max_bytes, _is_header))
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
    if (value := as_number(cell)) is None or not np.isfinite(value):
        raise InputError(f"{path}, line {line}: {cell[:40]!r} is not a plain number.")
    return value


def _has_pose(cells: list[str]) -> bool:
    """Most of one is enough: a row with a slip in it is reported, not taken for a title."""
    return count_numbers(cells) >= 4


def _column_name(cell: str) -> str:
    """'Q_x' is qx, and 'X (m)' is x."""
    return re.sub(r"[(\[].*|[\W_]", "", cell.lower())


def _is_header(cells: list[str]) -> bool:
    return len({_column_name(cell) for cell in cells} & set(POSE_COLUMNS)) >= 3


def _find_columns(path: Path, rows: list[Row]) -> tuple[list[int], list[str], list[Row]]:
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
    if "x" not in names:
        names = [re.sub(r"^[tp](?=[xyz]$)", "", name) for name in names]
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
