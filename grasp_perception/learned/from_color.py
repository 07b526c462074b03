"""Grasp rectangles from colour alone, for what gives no depth. They are not metric grasps."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.learned.finder import find_boxes, find_rectangles, networks_of
from grasp_perception.learned.regions import MIN_BOX_SCORE, class_named
from grasp_perception.learned.snapshot import Snapshot


class RectangleDetector:
    def __init__(
        self, name: str, weights: str | Path | None = None, target: str | None = None
    ) -> None:
        """`name` is ppm, centernet or roi, which alone knows classes and takes a `target`."""
        *self._first_stage, self._network = networks_of(name, weights)
        if target and not self._first_stage:
            raise InputError(f"The detector {name!r} takes no target. Leave that out, or name roi.")
        self._target = class_named(target, self._first_stage[0]) if target else None

    def detect(self, rgb: Array) -> list[Rectangle]:
        """Best first, in the pixels of a (height, width, 3) uint8 image."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise InputError(f"Give uint8 RGB of shape (height, width, 3), not {rgb.shape}.")
        snapshot = Snapshot(rgb)
        boxes = [
            box for net in self._first_stage for box in find_boxes(net, snapshot, MIN_BOX_SCORE)
        ]
        found = [_classed(it, boxes) for it in find_rectangles(self._network, snapshot)]
        return [rectangle for rectangle in found if self._target in (None, rectangle.label)]


def _classed(grasp: Rectangle, boxes: list[Rectangle]) -> Rectangle:
    """With the class of the surest box that its centre is in."""
    for box in boxes:
        if cv2.pointPolygonTest(box.corners.astype(np.float32), (grasp.x, grasp.y), False) >= 0:
            return replace(grasp, label=box.label)
    return grasp
