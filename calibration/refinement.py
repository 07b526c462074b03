"""Robust least squares on reprojection error, and what leaving each view out does to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.views import View
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose

# The entries of a step. A pose moves along, then turns about, its own axes.
CAMERA = (0, 1, 2, 3, 4, 5)
BOARD = (6, 7, 8, 9, 10, 11)
SCALE = (12,)
LENS = (13, 14, 15, 16, 17, 18)  # fx, fy, cx, cy, k1, k2
_STEP_SIZE = 19

# A view with this many times the median error has half the weight (Cauchy's loss).
_HALF_WEIGHT_MEDIANS = 1.5
_NOISE_FLOOR_PX = 0.01
# An arm that is 1 mm off is taken to be 0.1 degrees off: a joint's error, 0.6 m from the tool.
_SLIP_RAD_PER_M = 1.75
_MAX_STEPS = 30
_REWEIGHTINGS = 8
_CONVERGED_PX = 1e-4


@dataclass(frozen=True, eq=False)
class Estimate:
    parent_from_camera: Pose
    holder_from_board: Pose
    scale: float  # the board's true size over its stated one
    lens: Array  # fx, fy, cx, cy, then OpenCV's distortion terms

    def moved(self, step: Array) -> Estimate:
        lens = self.lens.copy()
        lens[: len(LENS)] += step[LENS,]
        camera = self.parent_from_camera @ small_motion(step[CAMERA,])
        board = self.holder_from_board @ small_motion(step[BOARD,])
        return Estimate(camera, board, self.scale + step[SCALE], lens)


def small_motion(step: Array) -> Pose:
    """From a translation and a rotation vector, (6,)."""
    return Pose(Rotation.from_rotvec(step[3:]).as_matrix(), step[:3])


def lens_of(intrinsics: Intrinsics) -> Array:
    distortion = intrinsics.distortion or (0.0,) * 5
    return np.array([intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy, *distortion])


@dataclass(frozen=True, eq=False)
class Problem:
    """Views, each with the arm's `parent_from_holder` (see `closed_form`)."""

    views: Sequence[View]
    arm: Array  # (n, 4, 4)
    # By entry of a step: how far each view may stray in it, per pixel of noise in the corners.
    slip: dict[int, float] = field(default_factory=dict)

    def only(self, chosen: Sequence[int] | Array) -> Problem:
        return Problem([self.views[index] for index in chosen], self.arm[list(chosen)], self.slip)

    def residuals(self, estimate: Estimate) -> list[Array]:
        """Predicted minus detected pixels (corners, 2) of each view."""
        return [self._project(index, estimate)[0] for index in range(len(self.views))]

    def errors(self, estimate: Estimate) -> Array:
        """Each view's RMS reprojection error in pixels."""
        return np.sqrt([(part**2).sum(axis=1).mean() for part in self.residuals(estimate)])

    def refine(self, estimate: Estimate, free: Sequence[int]) -> Estimate:
        """Gauss-Newton on the entries in `free`."""
        moments, counts = self._moments(estimate, free), self._counts
        for _ in range(_MAX_STEPS):
            step, errors = _robust_step(moments, counts, free), _rms(moments[:, -1, -1], counts)
            width = _loss_width(errors)
            # A full step overshoots when the views contradict each other.
            for share in (1, 0.3, 0.1, 0.01):
                trial = estimate.moved(share * step)
                moments = self._moments(trial, free)
                trial_errors = _rms(moments[:, -1, -1], counts)
                if counts @ _loss(trial_errors / width) < counts @ _loss(errors / width):
                    break
            else:
                break
            estimate = trial
            if np.abs(trial_errors - errors).max() < _CONVERGED_PX:
                break
        return estimate

    def allowing_slip(self, estimate: Estimate, carried: tuple[int, ...]) -> Problem:
        """The same views, each allowed an error in the pose of what the arm carries.

        An arm's error moves all corners of a view together, so they are no independent evidence.
        Its size is judged from the part of the residuals that such a motion would explain.
        """
        units = np.repeat([1, _SLIP_RAD_PER_M], 3)
        moments = self._moments(estimate, carried)
        normal, gradient = moments[:, :6, :6] * np.outer(units, units), moments[:, :6, 6] * units
        explained = (gradient * np.linalg.solve(normal, gradient[..., None])[..., 0]).sum(axis=1)
        unexplained = np.median((moments[:, 6, 6] - explained) / (2 * self._counts - 6))
        pixel_variance = max(float(unexplained), _NOISE_FLOOR_PX**2)
        variance = np.median((explained - 6 * pixel_variance) / np.trace(normal, axis1=1, axis2=2))
        slip = units * np.sqrt(max(float(variance), 0) / pixel_variance)
        return replace(self, slip=dict(zip(carried, slip, strict=True)))

    def leave_one_out(self, estimate: Estimate, free: Sequence[int]) -> tuple[Array, Array]:
        """For each view: the step (n, 19) to the fit without it, and its error under that fit.

        The refits share one linearisation about `estimate`, which must be refined already.
        """
        moments, counts = self._moments(estimate, free), self._counts
        others = ~np.eye(len(self.views), dtype=bool)
        steps = np.array([_robust_step(moments[kept], counts[kept], free) for kept in others])
        errors = [self.only([out]).errors(estimate.moved(step)) for out, step in enumerate(steps)]
        return steps, np.concatenate(errors)

    @property
    def _counts(self) -> Array:
        return np.array([len(view.points) for view in self.views])

    def _project(self, index: int, estimate: Estimate) -> tuple[Array, Array, Pose]:
        """A view's residuals, OpenCV's derivatives of them, and its `camera_from_board`."""
        view, arm = self.views[index], self.arm[index]
        camera_from_holder = estimate.parent_from_camera.inverse() @ Pose(arm[:3, :3], arm[:3, 3])
        pose = camera_from_holder @ estimate.holder_from_board
        fx, fy, cx, cy = estimate.lens[:4]
        matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        points, zero = pose.apply(estimate.scale * view.points), np.zeros(3)
        pixels, derivatives = cv2.projectPoints(points, zero, zero, matrix, estimate.lens[4:])
        return pixels.reshape(-1, 2) - view.pixels, derivatives, pose

    def _moments(self, estimate: Estimate, free: Sequence[int]) -> Array:
        """Per view, the matrix M for which [step, 1] M [step, 1] is its sum of squared errors."""
        moments = []
        for index, view in enumerate(self.views):
            residuals, derivatives, pose = self._project(index, estimate)
            by_turn, by_shift, by_lens = np.split(derivatives[:, :12], [3, 6], axis=1)
            by_board = by_shift @ pose.rotation
            points = view.points.repeat(2, axis=0)
            by_board_turn = np.cross(estimate.scale * points, by_board)
            by_scale = (by_board * points).sum(axis=1)
            jacobian = [-by_shift, -by_turn, by_board, by_board_turn, by_scale, by_lens]
            rows = np.column_stack([*jacobian, residuals.ravel()])
            moments.append(rows.T @ rows)
        total, kept = np.array(moments), [*free, _STEP_SIZE]
        if self.slip:
            # Eliminates each view's own slip, under its Gaussian prior (a Schur complement).
            entries, deviations = list(self.slip), np.array(list(self.slip.values()))
            coupling = total[:, entries] * deviations[:, None]
            own = coupling[:, :, entries] * deviations + np.eye(len(entries))
            total -= coupling.swapaxes(1, 2) @ np.linalg.solve(own, coupling)
        return np.ascontiguousarray(total[:, kept][:, :, kept])


def _robust_step(moments: Array, counts: Array, free: Sequence[int]) -> Array:
    """The step that solves the linearised problem, by reweighting the views."""
    solution, flat = np.append(np.zeros(len(free)), 1), moments.reshape(len(moments), -1)
    for _ in range(_REWEIGHTINGS):
        errors = _rms(flat @ np.outer(solution, solution).ravel(), counts)
        total = (1 / (1 + (errors / _loss_width(errors)) ** 2) @ flat).reshape(moments.shape[1:])
        normal = total[:-1, :-1] + np.diag(1e-12 * np.diag(total)[:-1] + 1e-12)
        solution[:-1] = -np.linalg.solve(normal, total[:-1, -1])
    step = np.zeros(_STEP_SIZE)
    step[list(free)] = solution[:-1]
    return step


def _rms(sums: Array, counts: Array) -> Array:
    return np.sqrt(np.abs(sums) / counts)


def _loss_width(errors: Array) -> float:
    return _HALF_WEIGHT_MEDIANS * max(float(np.median(errors)), _NOISE_FLOOR_PX)


def _loss(widths: Array) -> Array:
    return np.log1p(widths**2)
