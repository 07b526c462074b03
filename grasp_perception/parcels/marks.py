"""Telling a carton from a painted or plastic box, which has the same shape."""

import colorsys

import numpy as np

from grasp_core.pose import Array
from grasp_perception.parcels.faces import pixels_within

_BOARD_HUES = (0.03, 0.15)
_MAX_GREY_SATURATION = 0.25
_MAX_BOARD_SATURATION = 0.7
_SHARES = np.array([0.04, 0.5, 0.96])
_PLAIN = 0.1  # of its brightness: how far all but a few of an unmarked face's pixels lie apart


def looks_like_carton(corners: Array, rgb: Array) -> bool:
    """Whether the face within four pixels is brown, white or grey, or else has tape or print."""
    u, v = np.rint(pixels_within(corners)).astype(int).clip(0, np.array(rgb.shape[1::-1]) - 1).T
    dark, usual, light = np.sort(rgb[v, u].T).T[(_SHARES * len(u)).astype(int)].astype(float)
    hue, saturation, value = colorsys.rgb_to_hsv(*usual)
    brown = _BOARD_HUES[0] < hue < _BOARD_HUES[1] and saturation < _MAX_BOARD_SATURATION
    marked = (light - dark).max() > _PLAIN * value
    return bool(brown or saturation < _MAX_GREY_SATURATION or marked)
