"""What the network reads: heights around a grasp, in that grasp's own frame.

Columns run along the closing axis, most of them between the pads, whatever the opening. Rows are
dense under the pads and sparse far along the object, where they only tell its balance.
"""

import cv2
import numpy as np

from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.clutter.slant import Slant
from grasp_perception.finger_search import Candidates

PLANES = SURFACE, CEILING, TABLE, PADS = range(4)  # metres; the first three above the fingertips

_INNER = 11  # columns from the middle to a pad
_BEYOND_PAD_M = (0.0015, 0.005, 0.011, 0.022, 0.045)
_ROWS_M = (0.0015, 0.0045, 0.008, 0.012, 0.017, 0.024, 0.033, 0.045, 0.06, 0.078, 0.1, 0.125)
_SOLID_M = 0.001


def _both_sides(values: tuple[float, ...] | Array) -> Array:
    return np.concatenate([-np.flip(values), values]).astype(np.float32)


_SHARES = _both_sides(np.append(np.arange(0.5, _INNER) / _INNER, np.ones(len(_BEYOND_PAD_M))) / 2)
_OFFSETS = _both_sides((0.0,) * _INNER + _BEYOND_PAD_M)
_ALONG = _both_sides(_ROWS_M)
SHAPE = len(_ALONG), len(_SHARES)

# A section's points are a linear function of its centre, its two axes and its opening.
_BASIS = np.reshape(np.broadcast_arrays(1, _SHARES, _OFFSETS, _ALONG[:, None]), (4, -1)).astype("f")


def read_sections(slant: Slant, candidates: Candidates, gripper: GripperModel) -> Array:
    """(n, planes, rows, columns). PADS is the distance from the middle in the pads' rows."""
    heights, opening = slant.heights, candidates.opening
    cos, sin = np.array([np.cos(candidates.angle), np.sin(candidates.angle)]) / heights.cell
    column, row = heights.to_grid(candidates.center).T
    columns = np.column_stack([column, opening * cos, cos, -sin]).astype(np.float32) @ _BASIS
    rows = np.column_stack([row, opening * sin, sin, cos]).astype(np.float32) @ _BASIS

    sections = np.empty((len(opening), len(PLANES), _BASIS.shape[1]), np.float32)
    tip = candidates.tip.astype(np.float32)[:, None]
    for plane, grid in ((SURFACE, heights.surface), (CEILING, heights.ceiling)):
        read = cv2.remap(grid, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        np.subtract(read, tip, out=sections[:, plane])
    x = columns * np.float32(heights.cell) + np.float32(heights.origin[0])
    np.subtract(slant.table_under(x), tip, out=sections[:, TABLE])
    spans = np.abs(_BASIS[1:3]) * (np.abs(_BASIS[3]) <= gripper.face.width / 2 + 0.001)
    sections[:, PADS] = np.column_stack([opening, np.ones_like(opening)]).astype("f") @ spans
    return sections.reshape(len(opening), len(PLANES), *SHAPE)


def widths_met(sections: Array, openings: Array) -> Array:
    """How wide what lies between the pads is."""
    inner = sections[..., len(_BEYOND_PAD_M) : -len(_BEYOND_PAD_M)]
    rows = inner[0, PADS, :, 0] > 0
    solid = inner[:, SURFACE, rows].max(axis=1) > _SOLID_M
    free = solid.argmax(axis=1) + solid[:, ::-1].argmax(axis=1)
    return openings * (1 - free / (2 * _INNER))
