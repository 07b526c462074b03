"""`planar`: flat patches that a suction cup can seal on, from depth alone. It needs no weights."""

import cv2
import numpy as np

from grasp_core.frame import depth_noise
from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array, Pose
from grasp_perception.view import View

_MARGIN_M = 0.002  # around the lip, for calibration error
_MIN_ROUGHNESS_M = 0.0018  # RMS about a patch's plane that is always allowed, noise included
_NOISE_ALLOWANCE = 1.0  # further off, this many of the depth's deviations are
_MAX_TILT_RAD = np.radians(50)
_ROOMY_M = 0.003  # this far inside a flat area, the score is half
_LEVER_M = 0.02  # and so it is this far from the area's middle, where the load is balanced,
_LOWER_M = 0.04  # or this far under the highest area
_APART_M = 0.015
_MAX_GRASPS = 20


class Planar:
    grips_with = "cup"

    def __init__(self, gripper: GripperModel) -> None:
        self._radius = gripper.face.width / 2 + _MARGIN_M

    def propose(self, view: View) -> Detection:
        heights = view.heights
        level, slope_x, slope_y, roughness = _fit_planes(heights, self._radius)
        tilt = np.arctan(np.hypot(slope_x, slope_y))
        noise = depth_noise(heights.table_from_camera.position[2] - level)
        smooth = roughness < np.maximum(_MIN_ROUGHNESS_M, _NOISE_ALLOWANCE * noise)
        flat = (view.targets & smooth & (tilt < _MAX_TILT_RAD)).astype(np.uint8)
        if not flat.any():
            return Detection([], {"no flat patch for the cup": 1})

        _, areas, _, middles = cv2.connectedComponentsWithStats(flat)
        rows, columns = np.indices(flat.shape)
        lever = np.hypot(columns - middles[areas, 0], rows - middles[areas, 1]) * heights.cell
        inside = cv2.distanceTransform(flat, cv2.DIST_L2, 3) * heights.cell
        scores = inside / (inside + _ROOMY_M) * np.cos(tilt) / (1 + (lever / _LEVER_M) ** 2)
        scores /= 1 + (level[flat > 0].max() - level).clip(min=0) / _LOWER_M
        scores = np.where(flat, scores, 0).astype(np.float32)

        camera_from_table, grasps = heights.table_from_camera.inverse(), list[Grasp]()
        while scores.any() and len(grasps) < _MAX_GRASPS:
            row, column = best = np.unravel_index(scores.argmax(), scores.shape)
            position = np.append(heights.to_table(column, row), level[best])
            pose = Pose(_facing(np.array([slope_x[best], slope_y[best], -1])), position)
            grasps.append(Grasp(camera_from_table @ pose, 0.0, float(scores[best])))
            cv2.circle(scores, (int(column), int(row)), round(_APART_M / heights.cell), (0,), -1)
        return Detection(grasps)


def _fit_planes(heights: HeightMap, radius: float) -> tuple[Array, Array, Array, Array]:
    """For the disc around each cell: its plane's height, slopes along x and y, and RMS residual."""
    reach = round(radius / heights.cell)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1] * heights.cell
    disc = (np.hypot(x, y) <= radius + heights.cell / 2).astype(float)
    disc /= disc.sum()
    spread, surface = (disc * x**2).sum(), heights.surface.astype(float)
    level, slope_x, slope_y = (
        cv2.filter2D(surface, -1, disc * w) for w in (1, x / spread, y / spread)
    )
    variance = cv2.filter2D(surface**2, -1, disc) - level**2 - spread * (slope_x**2 + slope_y**2)
    return level, slope_x, slope_y, np.sqrt(variance.clip(0))


def _facing(approach: Array) -> Array:
    z = approach / np.linalg.norm(approach)
    x = np.cross((1, 0, 0), z)
    x /= np.linalg.norm(x)
    return np.column_stack([x, np.cross(z, x), z])
