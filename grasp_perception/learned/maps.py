"""A grasp network's output: a rectangle at every place, and the confidence in it."""

from abc import ABC, abstractmethod

import cv2
import numpy as np

from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle

MAX_OPENING_PX = 150.0

_MIN_SCORE = 0.02
_BLOCK_PX = 5


class Maps(ABC):
    stride = 1  # the picture's pixels to one cell of the output
    smoothing_px = 0.0

    def __init__(self, output: Array, shape: tuple[int, int]) -> None:
        """`output` is (channels, rows, columns) with the confidence first; `shape` is the
        picture's, without its padding."""
        rows, columns = (-(-side // self.stride) for side in shape)
        self.output = output[:, :rows, :columns]
        self.confidence = self.output[0]
        if self.smoothing_px:
            sigma = self.smoothing_px / self.stride
            self.confidence = cv2.GaussianBlur(self.confidence, (0, 0), sigma)

    @abstractmethod
    def at(self, rows: Array, columns: Array) -> tuple[Array, ...]:
        """The x, y, width, height, angle and score of the rectangles at these cells."""

    def rectangles(self, limit: int, where: Array | None = None) -> list[Rectangle]:
        """Best first: the surest of each small block, so that a ridge of good grasps gives
        more than its summit. `where` weighs the picture's pixels, from 0 to 1."""
        confidence = self.confidence
        if where is not None:
            confidence = confidence * where[:: self.stride, :: self.stride]
        rows, columns = np.nonzero(confidence > _MIN_SCORE)
        order = np.argsort(-confidence[rows, columns], kind="stable")
        side = max(1, _BLOCK_PX // self.stride)
        blocks = (rows // side * confidence.shape[1] + columns // side)[order]
        best = order[np.sort(np.unique(blocks, return_index=True)[1])[:limit]]
        rows, columns = rows[best], columns[best]
        numbers = np.column_stack(self.at(rows, columns))
        numbers[:, 5] *= confidence[rows, columns] / self.confidence[rows, columns]
        return sorted((Rectangle(*row) for row in numbers.tolist()), key=lambda each: -each.score)


def usual_height(width: Array) -> Array:
    """For a network that gives none: about what Cornell's rectangles have at that opening."""
    return 13 + 0.27 * width
