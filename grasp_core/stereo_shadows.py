"""Holes in the depth that the second imager's viewpoint explains.

Left of a near edge, a strip of the backdrop is hidden from the right imager, and so has no depth.
Whatever is in that strip lies under that imager's line of sight past the edge.
"""

import numpy as np

from grasp_core.pose import Array

BASELINE_M = 0.05  # a D435's

_EDGE_PX = 1.0  # an edge loses about this much besides
_TOLERANCE_PX = 1.0
_TOLERANCE_SHARE = 0.2


def shadowed(depth: Array, valid: Array, focal: float) -> tuple[Array, Array, Array]:
    """The flat indices of the pixels in strips of just that width, and for each, those of the
    readings at its strip's far and near end."""
    changes = np.flatnonzero(np.diff(valid.ravel()))
    changes = changes[0 if valid.flat[0] else 1 :]
    far, near = changes[:-1:2], changes[1::2] + 1
    widths, columns = near - far - 1, valid.shape[1]
    expected = focal * BASELINE_M * (1 / depth.take(near) - 1 / depth.take(far))
    fits = np.abs(widths - expected - _EDGE_PX) <= _TOLERANCE_PX + _TOLERANCE_SHARE * expected
    fits &= (expected > _TOLERANCE_PX / 2) & (far // columns == near // columns)
    far, near, widths = far[fits], near[fits], widths[fits]
    steps = np.arange(widths.sum()) - np.repeat(np.cumsum(widths) - widths, widths)
    far, near = np.repeat(far, widths), np.repeat(near, widths)
    return far + 1 + steps, far, near
