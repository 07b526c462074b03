"""A workpiece's pose from its keypoints by EPnP, and from those and depth by Gauss-Newton."""

from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.pose import Array, Pose
from grasp_core.workpiece import Workpiece
from grasp_perception.learned.photo import FOCAL_PX

_KEYPOINT_RAD = 0.8 / FOCAL_PX  # the deviation of a good keypoint
_COLOR_STEPS = 5
_DEPTH_SCALES_M = (0.006, 0.003, 0.002)  # a step each: where readings lose weight
_DEPTH_NOISE_M = 0.004  # more than one reading's, because neighbouring errors are alike
_SAMPLES = 1000
_MIN_FACING = 0.55  # the cosine of the angle between a normal and the line of sight
_HIDING_CELL_M = 0.006
_HIDING_CELLS = 64  # along a side, which is more than a workpiece covers
_DISTANCE_RATIOS = np.arange(0.8, 1.25, 0.005)  # of the measured distance to that from colour
_MIN_POINTS = 100  # seen end on, a tube has so few that one stray reading would be a large share
_MIN_READINGS = 12
_ON_SURFACE_M = 0.005


@dataclass(frozen=True)
class Refined:
    """Of the surface's points that face the camera, the shares whose depth reading is..."""

    pose: Pose
    on: float  # ...where the surface is,
    behind: float  # ...further off,
    hidden: float  # ...nearer,
    blank: float  # ...or missing.


@dataclass(frozen=True)
class Keypoints:
    workpiece: Workpiece
    rays: Array  # (9, 3), at a depth of 1
    trust: Array  # (9,)

    def solve(self) -> Pose | None:
        """`camera_from_object`, from colour alone."""
        solved, turn, shift = cv2.solvePnP(
            self.workpiece.keypoints,
            self.rays[:, :2].copy(),
            np.eye(3),
            None,
            flags=cv2.SOLVEPNP_EPNP,
        )
        pose = Pose(cv2.Rodrigues(turn)[0], shift.ravel())
        for _ in range(_COLOR_STEPS):
            if not (solved and self._in_front(pose)):
                return None
            pose = _step(pose, *self._equations(pose))
        return pose if self._in_front(pose) else None

    def error(self, pose: Pose) -> float:
        """How far the keypoints are from where the pose has them, in the cuboid's diagonals."""
        points = pose.apply(self.workpiece.keypoints)
        apart = np.linalg.norm(self.rays * points[:, 2:] - points, axis=1)
        return float(np.average(apart, weights=self.trust) / np.linalg.norm(self.workpiece.size))

    def refine(self, pose: Pose, frame: Frame) -> Refined:
        """The keypoints fix what depth cannot, such as the place along a tube. With too few
        readings, the pose stays as it is."""
        points, normals = _in_sight(self.workpiece, pose)
        placed = pose.apply(points)
        ratios = _readings(placed, frame) / placed[:, 2]
        votes = (np.abs(ratios - _DISTANCE_RATIOS[:, None]) < 0.01).sum(axis=1)
        if votes.max() >= _MIN_READINGS:
            pose = Pose(pose.rotation, pose.position * _DISTANCE_RATIOS[votes.argmax()])
            for scale in _DEPTH_SCALES_M:
                by_depth = _depth_equations(pose, points, normals, frame, scale)
                both = zip(by_depth, self._equations(pose), strict=True)
                pose = _step(pose, *map(np.concatenate, both))
        placed = pose.apply(points)
        depths = _readings(placed, frame)
        beyond = depths - placed[:, 2]
        slack = _ON_SURFACE_M * max(1, (pose.position[2] / 0.7) ** 2)
        kinds = (
            np.abs(beyond) < slack,
            beyond >= slack,
            (beyond <= -slack) & (depths > 0),
            depths == 0,
        )
        return Refined(pose, *(kind.sum() / max(len(points), _MIN_POINTS) for kind in kinds))

    def _in_front(self, pose: Pose) -> bool:
        return bool((pose.apply(self.workpiece.keypoints)[:, 2] > 0.05).all())

    def _equations(self, pose: Pose) -> tuple[Array, Array]:
        points = pose.apply(self.workpiece.keypoints)
        seen = points / points[:, 2:]
        errors = (self.rays - seen)[:, :2] / _KEYPOINT_RAD
        weights = np.sqrt(self.trust / (1 + (errors**2).sum(axis=1) / 4))[:, None]
        slopes = np.eye(3)[:2] - seen[:, :2, None] * (0, 0, 1)
        slopes *= (weights / points[:, 2:] / _KEYPOINT_RAD)[..., None]
        arms = np.repeat(points - pose.position, 2, axis=0)
        return _jacobian(arms, slopes.reshape(-1, 3)), (errors * weights).ravel()


def _in_sight(workpiece: Workpiece, pose: Pose) -> tuple[Array, Array]:
    """The points and normals that face the camera, and that the workpiece itself does not hide."""
    points, normals = workpiece.points[:_SAMPLES], workpiece.normals[:_SAMPLES]
    placed = pose.apply(points)
    distances = np.linalg.norm(placed, axis=1)
    facing = -(placed * (normals @ pose.rotation.T)).sum(axis=1) / distances
    u, v = (
        np.floor(placed[:, i] / placed[:, 2] * pose.position[2] / _HIDING_CELL_M) for i in (0, 1)
    )
    cell = (u % _HIDING_CELLS * _HIDING_CELLS + v % _HIDING_CELLS).astype(int)
    nearest = np.full(_HIDING_CELLS**2, np.inf)
    np.minimum.at(nearest, cell, distances)
    shown = (facing > _MIN_FACING) & (distances < nearest[cell] + 1.5 * _HIDING_CELL_M)
    return points[shown], normals[shown]


def _readings(points: Array, frame: Frame) -> Array:
    """The depth at each camera-frame point's pixel, or 0."""
    return frame.depth_at(frame.intrinsics.project(points))


def _depth_equations(
    pose: Pose, points: Array, normals: Array, frame: Frame, scale: float
) -> tuple[Array, Array]:
    """Each reading's distance from the tangent plane of the point that shares its pixel."""
    placed, normals = pose.apply(points), normals @ pose.rotation.T
    depths = _readings(placed, frame)
    errors = (depths / placed[:, 2] - 1) * (placed * normals).sum(axis=1)
    weights = (depths > 0) / (1 + (errors / scale) ** 2) / _DEPTH_NOISE_M
    return _jacobian(placed - pose.position, normals * weights[:, None]), errors * weights


def _jacobian(arms: Array, slopes: Array) -> Array:
    """Against a turn about the object's origin, and a shift."""
    (x, y, z), (a, b, c) = arms.T, slopes.T
    return np.column_stack([y * c - z * b, z * a - x * c, x * b - y * a, slopes])


def _step(pose: Pose, jacobian: Array, errors: Array) -> Pose:
    change = np.linalg.solve(jacobian.T @ jacobian + np.eye(6), jacobian.T @ errors)
    return Pose(cv2.Rodrigues(change[:3])[0] @ pose.rotation, pose.position + change[3:])
