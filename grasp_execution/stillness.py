"""Whether what a grasp was planned on is still where its image showed it."""

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.pose import Array

_AROUND_M = 0.06
_CHANGE_M = (0.005, 0.03)  # the least that counts in a quiet image, and in the noisiest
_NOISE_FACTOR = 14  # times the lower quartile of the changes: about 4.5 deviations
_FLICKER_M = 0.004  # stereo depth wavers over this much of an edge
_MIN_AREA_M2 = 6e-5


def has_moved(before: Frame, after: Frame, place: Array) -> bool:
    """Compares two frames from one viewpoint around a base-frame point."""
    assert before.base_from_camera is not None
    point = before.base_from_camera.inverse().apply(place)
    pixel_m = point[2] / before.intrinsics.fx
    u, v = before.intrinsics.project(point)[0]
    half = _AROUND_M / pixel_m
    window = tuple(
        slice(max(0, int(middle - half)), max(0, int(middle + half))) for middle in (v, u)
    )
    was, now = before.depth[window], after.depth[window]
    if not (read := (was > 0) & (now > 0)).any():
        return bool(was.any() or now.any())
    change = np.abs(now - was) * read
    least = np.clip(_NOISE_FACTOR * np.quantile(change[read], 0.25), *_CHANGE_M)
    edge = np.ones((max(2, round(_FLICKER_M / pixel_m)),) * 2, np.uint8)
    changed = cv2.morphologyEx((change > least).view(np.uint8), cv2.MORPH_OPEN, edge)
    return bool(np.count_nonzero(changed) * pixel_m**2 > _MIN_AREA_M2)
