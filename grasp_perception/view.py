"""What every detector, and the filter, is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.grasp import Detection
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array
from grasp_core.workpiece import ObjectPose


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    heights: HeightMap
    targets: Array  # bool, on the height map: the cells that hold something to pick
    objects: Sequence[ObjectPose] = ()  # what a detector of poses has located

    def __post_init__(self) -> None:
        self.targets.setflags(write=False)

    @staticmethod
    def of(frame: Frame, heights: HeightMap, objects: Sequence[ObjectPose] = ()) -> "View":
        """With everything on the table as its targets."""
        return View(frame, heights, heights.objects(), objects)

    def with_objects(self, objects: Sequence[ObjectPose]) -> "View":
        """Their shapes fill the holes that metal leaves in the depth."""
        heights, known = self.heights, np.zeros_like(self.heights.surface)
        for found in objects:
            points = (heights.table_from_camera @ found.pose).apply(found.workpiece.points)
            cells = np.rint(heights.to_grid(points[:, :2])).astype(int)
            on_map = ((cells >= 0) & (cells < known.shape[::-1])).all(axis=1)
            np.maximum.at(
                known, tuple(cells[on_map].T[::-1]), points[on_map, 2].astype(known.dtype)
            )
        known = cv2.morphologyEx(known, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        surface, ceiling = np.maximum(heights.surface, known), np.maximum(heights.ceiling, known)
        heights = replace(heights, surface=surface, ceiling=ceiling)
        return View.of(self.frame, heights, objects)

    def pixels(self, cells: Array) -> Array:
        """(n, 2): where the surface of each true cell of a grid shows in the image."""
        heights = self.heights
        rows, columns = np.divmod(np.flatnonzero(cells), cells.shape[1])
        points = np.column_stack([heights.to_table(columns, rows), heights.surface[cells]])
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

    One for suction says so with the class attribute `grips_with = "cup"`. One that finds
    poses also has `locate(view)`, whose result comes back to it as `view.objects`.
    """

    def propose(self, view: View) -> Detection:
        """Grasps in the camera frame, in any order, and counts of what it discarded itself."""
