"""Telling a carton from a painted or plastic box, which has the same shape."""

import colorsys

import numpy as np

from grasp_core.pose import Array
from grasp_perception.parcels.faces import pixels_within

_BOARD_HUES = (0.03, 0.15)
_MAX_GREY_SATURATION = 0.25
_MAX_BOARD_SATURATION = 0.7
_PLAIN = 0.1  # of its brightness: how far all but a few of an unmarked face's pixels lie apart


def looks_like_carton(corners: Array, rgb: Array) -> bool:
    """Whether the face within four pixels is brown, white or grey, or else has tape or print."""
    u, v = np.rint(pixels_within(corners)).astype(int).clip(0, np.array(rgb.shape[1::-1]) - 1).T
    colors = rgb[v, u].astype(float)
    hue, saturation, value = colorsys.rgb_to_hsv(*np.median(colors, axis=0))
    brown = _BOARD_HUES[0] < hue < _BOARD_HUES[1] and saturation < _MAX_BOARD_SATURATION
    marked = np.ptp(np.percentile(colors, (4, 96), axis=0), axis=0).max() > _PLAIN * value
    return bool(brown or saturation < _MAX_GREY_SATURATION or marked)
