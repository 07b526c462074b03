"""The crops that the planar networks learn from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from numpy.random import Generator

from grasp_core.rectangle import Rectangle
from grasp_learning.data.augment import Crop, augment, boxes_within, isolate, mosaic
from grasp_learning.data.example import Example
from grasp_perception.learned.snapshot import Channels

_ISOLATED_SHARE = 0.8  # of the crops that have a box
_MOSAIC_SHARE = 0.15


@dataclass(frozen=True)
class RectangleCrops:
    style: Literal["plain", "isolated", "mosaic"] = "plain"

    def load(self, example: Example) -> Crop:
        snapshot, matrix = example.snapshot().reduced()
        grasps = [grasp.moved(matrix) for grasp in example.grasps or ()]
        boxes = [replace(box, rectangle=box.rectangle.moved(matrix)) for box in example.boxes or ()]
        return Crop(snapshot, grasps, boxes)

    def crop(self, draw: Callable[[], Crop], side: int, channels: Channels, rng: Generator) -> Crop:
        def choose() -> Crop:  # more boxes teach more for the same work
            drawn = [draw() for _ in range(1 if self.style == "plain" else 2)]
            return max(drawn, key=lambda whole: len(whole.boxes))

        keep_depth = channels == "depth"
        if self.style == "mosaic" and rng.random() < _MOSAIC_SHARE:
            return mosaic([choose() for _ in range(4)], side, keep_depth, rng)
        crop = augment(choose(), side, keep_depth, rng)
        frame = Rectangle(side / 2, side / 2, side, side, 0)
        crop = replace(crop, boxes=boxes_within(crop.boxes, frame))
        owned = any(box.grasps for box in crop.boxes)
        if self.style == "isolated" and owned and rng.random() < _ISOLATED_SHARE:
            return isolate(crop, rng)
        return crop
