"""A camera's own picture as the pose and parcel networks see it, and the tensor that it becomes."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.cleaning import nearest_readings
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array
from grasp_perception.learned.snapshot import PLANES, Channels

FOCAL_PX = 307.5  # every picture is resized to this, so a thing's size tells its distance
NEUTRAL = 128

_MAX_SIDE_PX = 800
_STRIDE_PX = 16
_LEVELS_PER_UNIT = 58
_SURROUNDINGS_PX = 31
_HALF_RELIEF = 0.02  # of the distance: what stands out by this much gets half of the full range


@dataclass(frozen=True, eq=False)
class Photo:
    # (rows, columns, 4) uint8: RGB, and how far each pixel stands out from its surroundings
    pixels: Array

    @staticmethod
    def take(rgb: Array, depth: Array | None, camera: Intrinsics) -> tuple[Photo, Array]:
        """With the (2, 3) map of the image's pixels into it."""
        full = np.array([camera.width, camera.height])
        size = full * FOCAL_PX / (camera.fx, camera.fy)
        size = np.rint(size * min(1, _MAX_SIDE_PX / size.max())).astype(int).clip(min=1)
        small = cv2.resize(rgb, size.tolist(), interpolation=cv2.INTER_AREA)
        pixels = cv2.cvtColor(small, cv2.COLOR_RGB2RGBA)
        pixels[..., 3] = NEUTRAL if depth is None else _relief(depth, size.tolist())
        return Photo(pixels), np.column_stack([np.diag(size / full), (size / full - 1) / 2])

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    def cropped(self, matrix: Array, side: int) -> Photo:
        """A square, under a (2, 3) map of its pixels."""
        return Photo(cv2.warpAffine(self.pixels, matrix, (side, side), borderValue=(NEUTRAL,) * 4))

    def tensor(self, channels: Channels, stride: int = _STRIDE_PX) -> Array:
        """(channels, rows, columns) float32, filled up to the stride on the right and below."""
        (rows, columns), chosen = self.shape, PLANES[channels]
        planes = np.zeros((len(chosen), rows + -rows % stride, columns + -columns % stride), "f4")
        for plane, index in zip(planes, chosen, strict=True):
            np.subtract(self.pixels[..., index], NEUTRAL, out=plane[:rows, :columns], dtype="f4")
        planes /= _LEVELS_PER_UNIT
        return planes


def moved(points: Array, matrix: Array) -> Array:
    """Pixels (..., 2) under a (2, 3) map."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def _relief(depth: Array, size: list[int]) -> Array | int:
    small = cv2.resize(depth.astype(np.float32), size, interpolation=cv2.INTER_NEAREST_EXACT)
    if not (valid := small > 0).any():
        return NEUTRAL
    logs = np.log(nearest_readings(small, valid)[0])
    out = cv2.blur(logs, (_SURROUNDINGS_PX,) * 2) - logs
    return NEUTRAL + 127 * out / (np.abs(out) + _HALF_RELIEF)
