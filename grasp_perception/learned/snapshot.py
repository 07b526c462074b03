"""The picture that a planar network looks at, and the tensor that it becomes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle

PIXEL_M = 0.002  # the scale that the networks are trained at
MAX_SIDE_PX = 448  # a 640 x 480 image from 0.85 m has PIXEL_M at this size
STRIDE_PX = 32  # every input's sides are multiples of this

Channels = Literal["rgb", "depth", "rgd", "rgbd"]
PLANES = {"rgb": [0, 1, 2], "depth": [3], "rgd": [0, 1, 3], "rgbd": [0, 1, 2, 3]}

_COLOR_UNIT = 50.0
_HEIGHT_UNIT_M = 0.025
_HIGHEST_M = 0.25
_NO_DEPTH = -1.0
_BOX_MARGIN_PX = 3


@dataclass(frozen=True, eq=False)
class Snapshot:
    rgb: Array  # (rows, columns, 3) uint8
    heights: Array | None = None  # (rows, columns) float32, metres above the support

    @property
    def shape(self) -> tuple[int, int]:
        return self.rgb.shape[0], self.rgb.shape[1]

    def warped(self, similarity: Array, shape: tuple[int, int]) -> Snapshot:
        """Under a (2, 3) map of its pixels. Around it, there is the bare support."""
        size = shape[::-1]
        rgb = cv2.warpAffine(self.rgb, similarity, size, borderValue=self.backdrop().tolist())
        if self.heights is None:
            return Snapshot(rgb)
        return Snapshot(rgb, cv2.warpAffine(self.heights, similarity, size))

    def reduced(self) -> tuple[Snapshot, Array]:
        """No larger than MAX_SIDE_PX, and the (2, 3) map of the pixels into that."""
        scale = min(1.0, MAX_SIDE_PX / max(self.shape))
        if scale * min(self.shape) < 1:
            raise InputError(f"An image of {self.shape[1]} x {self.shape[0]} is too narrow.")
        offset = (scale - 1) / 2  # pixels are measured from their centres

        def shrink(image: Array) -> Array:
            return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

        small = Snapshot(shrink(self.rgb), None if self.heights is None else shrink(self.heights))
        return small, np.array([(scale, 0, offset), (0, scale, offset)])

    def isolated(self, box: Rectangle) -> Snapshot:
        """White and flat outside the box."""
        inside = box.grown(_BOX_MARGIN_PX).mask(self.shape)
        rgb = cv2.copyTo(self.rgb, inside.view(np.uint8), np.full_like(self.rgb, 255))
        return Snapshot(rgb, None if self.heights is None else self.heights * inside)

    def backdrop(self) -> Array:
        """The support's colour, taken to be the median."""
        return np.median(self.rgb[::7, ::7].reshape(-1, 3), axis=0).astype(np.float32)

    def tensor(self, channels: Channels) -> Array:
        """(channels, rows, columns) float32, in which the bare support is 0. That also fills it
        up to the stride, on the right and below.

        Without depth, `rgd` keeps its blue, and `rgbd` has a constant for it.
        """
        (rows, columns), heights = self.shape, self.heights
        if channels == "depth" and heights is None:
            raise InputError("These weights are for depth alone, and an image has none.")
        planes = np.zeros((4, rows + -rows % STRIDE_PX, columns + -columns % STRIDE_PX), np.float32)
        color, depth = planes[:3, :rows, :columns], planes[3]
        color[:] = self.rgb.transpose(2, 0, 1)
        color -= self.backdrop()[:, None, None]
        color /= _COLOR_UNIT
        if heights is None:
            depth[:] = _NO_DEPTH
        else:
            depth[:rows, :columns] = heights.clip(0, _HIGHEST_M) / _HEIGHT_UNIT_M
        return planes[PLANES["rgb" if channels == "rgd" and heights is None else channels]]


def shift(x: float, y: float) -> Array:
    """The (2, 3) map that adds x and y."""
    return np.array([(1, 0, x), (0, 1, y)], dtype=float)
