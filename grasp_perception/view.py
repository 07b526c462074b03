"""What every detector, and the filter, is given."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from grasp_core.frame import Frame
from grasp_core.grasp import Detection
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    heights: HeightMap
    targets: Array  # bool, on the height map: the cells that hold something to pick

    def pixels(self, cells: Array) -> Array:
        """(n, 2): where the surface of each true cell of a grid shows in the image."""
        heights = self.heights
        rows, columns = np.nonzero(cells)
        xy = heights.origin + heights.cell * np.column_stack([columns, rows])
        points = np.column_stack([xy, heights.surface[cells]])
        return self.frame.intrinsics.project(heights.table_from_camera.inverse().apply(points))

    def on_targets(self, image: Array) -> Array:
        """A grid of what a one-channel image shows at each target's cell, and 0 elsewhere."""
        last = np.array(image.shape[::-1]) - 1
        u, v = np.rint(self.pixels(self.targets)).astype(int).clip(0, last).T
        grid = np.zeros(self.targets.shape, image.dtype)
        grid[self.targets] = image[v, u]
        return grid


class Proposer(Protocol):
    """A detector before the filter. Its class is called with the cell's GripperModel.

    One for suction says so with the class attribute `grips_with = "cup"`.
    """

    def propose(self, view: View) -> Detection:
        """Grasps in the camera frame, in any order, and counts of what it discarded itself."""
