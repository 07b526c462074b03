"""Reading a height map along many grasps' own axes at once."""

import cv2
import numpy as np

from grasp_core.height_map import HeightMap
from grasp_core.pose import Array


def read_patches(
    heights: HeightMap, grid: Array, center: Array, angle: Array, along: Array, across: Array
) -> Array:
    """(len(along), len(across), n) values of `grid` around n grasps.

    `across` are offsets on each grasp's closing axis and `along` on the other one, in metres.
    The grasps come last, so that arithmetic on a patch runs over contiguous memory.
    """
    column, row = heights.to_grid(center).T
    cos, sin = np.array([np.cos(angle), np.sin(angle)]) / heights.cell
    offsets = np.ones((len(along), len(across), 3), np.float32)
    offsets[..., 1], offsets[..., 2] = across, along[:, None]
    columns, rows = (
        offsets.reshape(-1, 3) @ np.array(axes, np.float32)
        for axes in ((column, cos, -sin), (row, sin, cos))
    )
    values = cv2.remap(grid, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(len(along), len(across), -1)
