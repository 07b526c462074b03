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
    column, row = heights.to_grid(center).T.astype(np.float32)
    cos, sin = (np.array([np.cos(angle), np.sin(angle)]) / heights.cell).astype(np.float32)
    x, y = across.astype(np.float32)[:, None], along.astype(np.float32)[:, None, None]
    columns, rows = (column + x * cos) - y * sin, (row + x * sin) + y * cos
    flat = (-1, len(angle))
    values = cv2.remap(
        grid,
        columns.reshape(flat),
        rows.reshape(flat),
        cv2.INTER_NEAREST,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return values.reshape(columns.shape)
