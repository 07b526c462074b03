"""Whose is the thing between the fingers? A box also holds whatever lies across its object."""

from collections.abc import Sequence

import cv2
import numpy as np

from grasp_core.cleaning import MIN_OBJECT_HEIGHT_M
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.learned.snapshot import Snapshot

# The largest steps from pixel to pixel within one surface.
_STEP_M = 0.005
_STEP_LAB = (12, 5, 5)
_MARGIN_PX = 2
_MIN_INSIDE = 0.9
_MIN_SHARE_OF_LENGTH = 0.35
_MIN_ELONGATION = 1.3


class Owners:
    """It follows the surface under a grasp as far as colour and height run on unbroken. That
    belongs to the box that holds nearly all of it or, among several, to the smallest that it
    runs along."""

    def __init__(self, snapshot: Snapshot, boxes: Sequence[Rectangle]) -> None:
        self._steps = (cv2.cvtColor(snapshot.rgb, cv2.COLOR_RGB2Lab) / _STEP_LAB).astype(np.float32)
        self._heights = snapshot.heights
        self._table = np.zeros(snapshot.shape, np.uint8)
        if snapshot.heights is not None:  # then brightness, which shading changes, can go
            self._steps[..., 0] = snapshot.heights / _STEP_M
            self._table[snapshot.heights < MIN_OBJECT_HEIGHT_M] = 1
        self._boxes = sorted(boxes, key=lambda box: box.width * box.height)
        self._masks = [box.grown(_MARGIN_PX).mask(snapshot.shape) for box in self._boxes]
        self._known = np.full(snapshot.shape, -1)  # each pixel's index into the boxes

    def of(self, grasp: Rectangle) -> Rectangle | None:
        u, v = self._held_pixel(grasp)
        if self._known[v, u] < 0:
            marks = np.pad(self._table, 1)
            flags = 4 | cv2.FLOODFILL_MASK_ONLY | 2 << 8  # marks the surface with 2
            cv2.floodFill(self._steps, marks, (u, v), (0,), (1, 1, 1), (1, 1, 1), flags)
            marks[v + 1, u + 1] = 2
            surface = np.nonzero(marks[1:-1, 1:-1] == 2)
            holds = [mask[surface].mean() >= _MIN_INSIDE for mask in self._masks]
            if sum(holds) > 1:
                pairs = zip(holds, self._boxes, strict=True)
                holds = [held and _runs_along(box, *surface) for held, box in pairs]
            self._known[surface] = [*holds, True].index(True)
        return [*self._boxes, None][self._known[v, u]]

    def _held_pixel(self, grasp: Rectangle) -> tuple[int, int]:
        """The highest between the fingers or, without depth, the centre."""
        steps = np.linspace(-0.3, 0.3, 13) * grasp.width * (self._heights is not None)
        line = np.outer(steps, (np.cos(grasp.angle), np.sin(grasp.angle)))
        line += (grasp.x, grasp.y)
        u, v = np.rint(line).astype(int).clip(0, np.array(self._table.shape[::-1]) - 1).T
        best = 0 if self._heights is None else self._heights[v, u].argmax()
        return int(u[best]), int(v[best])


def _runs_along(box: Rectangle, rows: Array, columns: Array) -> bool:
    cos, sin = np.cos(box.angle), np.sin(box.angle)
    along, across = np.ptp(columns * cos + rows * sin), np.ptp(rows * cos - columns * sin)
    return bool(along >= max(_MIN_SHARE_OF_LENGTH * box.width, _MIN_ELONGATION * across))
