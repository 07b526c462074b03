"""From a pixel that someone points at to the object that it shows."""

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_perception.view import View

_MISS_M = 0.012  # how far beside an object a point may be
_STEP_M = 0.005  # a greater step in height between two cells is another object
_REACH_M = 0.1


def cells_at(view: View, point: tuple[float, float]) -> Array:
    """The target cells that the surface under a pixel (u, v) runs on to without a step."""
    camera, heights = view.frame.intrinsics, view.heights
    if not (-0.5 <= point[0] < camera.width and -0.5 <= point[1] < camera.height):
        raise InputError(
            f"The point {point} is outside the {camera.width} x {camera.height} image."
        )
    rows, columns = np.nonzero(view.targets)
    misses = np.linalg.norm(view.pixels(view.targets) - point, axis=1)
    seed = int(columns[misses.argmin()]), int(rows[misses.argmin()])
    place = *heights.to_table(*seed), heights.surface[seed[::-1]]
    if misses.min() * heights.table_from_camera.inverse().apply(place)[2] / camera.fx > _MISS_M:
        return np.zeros_like(view.targets)

    near = cv2.circle(
        np.zeros(view.targets.shape, np.uint8), seed, round(_REACH_M / heights.cell), (1,), -1
    )
    barred = np.pad(~(view.targets & (near > 0)), 1).astype(np.uint8)
    flags = 4 | cv2.FLOODFILL_MASK_ONLY | 2 << 8
    cv2.floodFill(heights.surface.copy(), barred, seed, (0,), (_STEP_M,), (_STEP_M,), flags)
    return barred[1:-1, 1:-1] == 2
