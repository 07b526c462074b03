"""From a crop to grasp rectangles, by the steps that the peers' own code takes."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter

from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from peers.networks import Runner

_WIDTH_UNIT_PX = 150
_MIN_QUALITY = 0.2
_APART_PX = 20


def find_rectangles(
    run: Runner, side: int, rgb: Array | None, depth: Array, middle: Array
) -> list[Rectangle]:
    """Best first, in the image's pixels, from the crop around `middle`."""
    left, top = np.clip(middle - side // 2, 0, np.subtract(depth.shape[::-1], side)).astype(int)
    window = np.s_[top : top + side, left : left + side]
    filled = _inpainted(depth[window])
    planes = [(filled - filled.mean()).clip(-1, 1)]
    if rgb is not None:
        color = rgb[window] / np.float32(255)
        planes += list((color - color.mean()).transpose(2, 0, 1))
    quality, cosine, sine, width = run(np.stack(planes)[None])[0]
    quality, angle = gaussian_filter(quality, 2), gaussian_filter(np.arctan2(sine, cosine) / 2, 2)
    width = gaussian_filter(width * _WIDTH_UNIT_PX, 1).clip(min=1)
    peaks = (quality == maximum_filter(quality, 2 * _APART_PX + 1)) & (quality >= _MIN_QUALITY)
    inner = np.s_[_APART_PX:-_APART_PX, _APART_PX:-_APART_PX]
    found = []
    for row, column in np.argwhere(peaks[inner]) + _APART_PX:
        opening, turn, score = (float(each[row, column]) for each in (width, angle, quality))
        found.append(
            Rectangle(left + column, top + row, opening, opening / 2, -turn % np.pi, score)
        )
    return sorted(found, key=lambda rectangle: -rectangle.score)


def _inpainted(depth: Array) -> Array:
    """OpenCV wants values of 1 at most, and a border."""
    padded, scale = np.pad(depth, 1), max(float(depth.max()), 1e-6)
    filled = cv2.inpaint(
        (padded / scale).astype(np.float32), np.uint8(padded == 0), 1, cv2.INPAINT_NS
    )
    return filled[1:-1, 1:-1] * np.float32(scale)
