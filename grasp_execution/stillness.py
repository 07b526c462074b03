"""Whether what a pick was planned on is still where its image showed it."""

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.pose import Array

_CHANGE_M = (0.004, 0.03)  # the least that counts in a quiet image, and in the noisiest
_NOISE_FACTOR = 8  # times the lower quartile of the changes: about 2.5 deviations
_CHANGED_SHARE = 0.003  # of the square that is compared
_UNREAD_SHARE = 0.4  # of its readings, which metal alone does not lose from frame to frame
_WINDOW_PX = 120


def has_moved(before: Frame, after: Frame, place: Array, around: float, slack: float) -> bool:
    """Compares two frames from one viewpoint, that far around a base-frame point.

    An edge may shift by `slack` metres, since stereo depth wavers there.
    """
    assert before.base_from_camera is not None
    point = before.base_from_camera.inverse().apply(place)
    u, v = before.intrinsics.project(point)[0]
    half = around * before.intrinsics.fx / point[2]
    stride = max(1, int(half / _WINDOW_PX))
    window = tuple(slice(max(0, int(at - half)), max(0, int(at + half)), stride) for at in (v, u))
    was, now = before.depth[window], after.depth[window]
    if (read := (was > 0) & (now > 0)).sum() <= (1 - _UNREAD_SHARE) * np.count_nonzero(was):
        return bool(was.any())

    least = np.clip(_NOISE_FACTOR * np.quantile(np.abs(now - was)[read], 0.25), *_CHANGE_M)
    near = np.ones((2 * round(slack / around * half / stride) + 1,) * 2, np.uint8)
    nearest, furthest = cv2.erode(np.where(was > 0, was, np.inf), near), cv2.dilate(was, near)
    changed = read & ((now < nearest - least) | (now > furthest + least))
    specks = np.ones((2, 2), np.uint8)
    patches = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, specks)
    return bool(patches.mean() > _CHANGED_SHARE)
