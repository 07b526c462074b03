"""Grasp rectangles from colour alone, for what gives no depth. They are not metric grasps."""

from pathlib import Path

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_core.rectangle import MIN_JACCARD, Rectangle, suppress
from grasp_perception.learned.finder import find_grasps, networks_of
from grasp_perception.learned.regions import Regions
from grasp_perception.learned.snapshot import Snapshot


class RectangleDetector:
    def __init__(
        self, name: str, weights: str | Path | None = None, target: str | None = None
    ) -> None:
        """`name` is ppm, centernet or roi, which alone knows classes and takes a `target`."""
        *first_stage, self._network = networks_of(name, weights)
        if target and not first_stage:
            raise InputError(f"The detector {name!r} takes no target. Leave that out, or name roi.")
        self._regions = Regions(first_stage[0], self._network, target) if first_stage else None

    def detect(self, rgb: Array) -> list[Rectangle]:
        """Best first, in the pixels of a (height, width, 3) uint8 image."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise InputError(f"Give uint8 RGB of shape (height, width, 3), not {rgb.shape}.")
        if self._regions:
            small, matrix = Snapshot(rgb).reduced()
            found = self._regions.search(small, np.ones(small.shape, np.uint8)).rectangles
            if found or self._regions.target:
                back = cv2.invertAffineTransform(matrix)
                return [rectangle.moved(back) for rectangle in suppress(found, MIN_JACCARD)]
        return find_grasps(self._network, Snapshot(rgb))
