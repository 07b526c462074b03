"""Finding the table in a frame that comes without a workspace."""

import numpy as np

from grasp_core.frame import Frame
from grasp_core.height_map import MAX_HEIGHT_M, HeightMap, map_heights, thinned_points
from grasp_core.pose import Array, Pose

_SAMPLE_WIDTH_PX = 48
_TRIALS = 160
_MIN_POINTS = 50
_MIN_SHARE = 0.1  # of the readings, on the plane
_TOLERANCE_PER_M = 0.006  # of distance from the camera
_UNDER_M = 0.2  # a plane with much just beneath it is an object's top, not its support
_MAX_TILT_RAD = np.radians(20)  # from a known "up"
_MAX_OBLIQUITY_RAD = np.radians(75)  # between the plane's normal and the optical axis
_MAX_RANGE = 1.6  # times the plane's median depth
_BORDER_M = 0.03
_MAX_STACK_M = 1.5


def map_support(frame: Frame, stacks: bool = False) -> HeightMap | None:
    """The map over the visible part of the plane that the objects rest on, if there is one.

    `stacks` may be tall and hide much of the plane, so for them it takes in all that is above it.
    """
    points = thinned_points(frame, _SAMPLE_WIDTH_PX)[0].reshape(-1, 3)
    points = points[points[:, 2] > 0]
    if len(points) < _MIN_POINTS:
        return None
    on_plane = _find_plane(points, frame.base_from_camera)
    if on_plane.sum() < max(_MIN_POINTS, _MIN_SHARE * len(points)):
        return None
    for _ in range(3):
        table_from_camera = _fit_frame(points[on_plane])
        heights = table_from_camera.apply(points)[:, 2]
        on_plane = np.abs(heights) < _TOLERANCE_PER_M * points[:, 2]
    near = (on_plane | stacks & (heights > 0)) & (
        points[:, 2] < _MAX_RANGE * np.median(points[on_plane, 2])
    )
    low, high = np.percentile(table_from_camera.apply(points[near])[:, :2], (0.5, 99.5), axis=0)
    limit = _MAX_STACK_M if stacks else MAX_HEIGHT_M
    return map_heights(frame, table_from_camera, low - _BORDER_M, high + _BORDER_M, limit=limit)


def _find_plane(points: Array, base_from_camera: Pose | None) -> Array:
    """Which points lie on the best of some random planes. Near points count for more."""
    weights = points[:, 2] ** -2.0
    rng = np.random.default_rng(0)
    a, b, c = points[rng.choice(len(points), (3, _TRIALS), p=weights / weights.sum(dtype=float))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    normals *= -np.sign((normals * a).sum(axis=1, keepdims=True))  # towards the camera
    if base_from_camera is None:
        plausible = -normals[:, 2] > np.cos(_MAX_OBLIQUITY_RAD)
    else:
        plausible = normals @ base_from_camera.rotation[2] > np.cos(_MAX_TILT_RAD)
    heights = normals @ points.T - (normals * a).sum(axis=1, keepdims=True)
    tolerance = _TOLERANCE_PER_M * points[:, 2]
    on = (np.abs(heights) < tolerance) & plausible[:, None]
    under = (heights < -3 * tolerance) & (heights > -_UNDER_M)
    votes = (on.astype(np.float32) - under) @ weights
    return on[np.where(plausible, votes, -np.inf).argmax()]


def _fit_frame(points: Array) -> Pose:
    """`table_from_camera` for the least-squares plane, with x along the image's rows."""
    centre = points.mean(axis=0, dtype=float)
    up = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    up *= -np.sign(up @ centre)
    y = np.cross(up, (1, 0, 0))
    y /= np.linalg.norm(y)
    return Pose(np.column_stack([np.cross(y, up), y, up]), centre).inverse()
