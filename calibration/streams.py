"""Calibrating from two streams of poses whose clocks differ by an unknown, constant offset."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import correlate
from scipy.spatial.transform import Rotation, Slerp

from calibration import refusals
from calibration.closed_form import Mount, Start, parent_from_holder, parse_mount, robust_start
from calibration.pose_tables import parse_number, read_pose_table
from calibration.refinement import small_motion
from calibration.refusals import RefusedError
from calibration.uncertainty import Uncertainty
from grasp_core.errors import InputError
from grasp_core.pose import Array, Pose

CAMERA_FILE = "target_from_camera.csv"
MIN_POSES = 50
MAX_DURATION_S = 3600.0
MAX_RMS_SHARE = 0.02  # of the distance to the target
_MAX_FIT_POSES = 3000
_START_POSES = 100
_GRID_S = 0.02
_SPEED_SPAN_S = 0.2  # long enough for the motion to stand out from a tracker's noise
_MAX_GAP_S = 0.25  # nothing is interpolated across a longer gap, nor across five usual steps
_LEVER_M = 0.1  # an error in the target's rotation counts as it shows this far from its origin
_OUTLIER_MEDIANS = 5.0
_OUTLIER_M = 0.001
# Neighbouring poses share their errors, so whole stretches are left out, not single poses.
_STRETCHES = 10


@dataclass(frozen=True, eq=False)
class Stream:
    times: Array  # (n,) seconds, rising
    poses: Array  # (n, 4, 4)

    def at(self, times: Array) -> Array:
        """Interpolated poses, held at either end."""
        times = np.clip(times, self.times[0], self.times[-1])
        poses = np.tile(np.eye(4), (len(times), 1, 1))
        poses[:, :3, :3] = self._rotations(times).as_matrix()
        for axis in range(3):
            poses[:, axis, 3] = np.interp(times, self.times, self.poses[:, axis, 3])
        return poses

    def covers(self, times: Array) -> Array:
        steps = np.diff(self.times)
        gaps = np.concatenate([[np.inf], steps, [np.inf]])[np.searchsorted(self.times, times)]
        return gaps <= max(_MAX_GAP_S, 5 * float(np.median(steps)))

    @cached_property
    def _rotations(self) -> Slerp:
        return Slerp(self.times, Rotation.from_matrix(self.poses[:, :3, :3]))


@dataclass(frozen=True, eq=False)
class StreamSolution:
    mount: Mount
    parent_from_camera: Pose
    clock_offset: float  # seconds to add to the camera's times to get the arm's
    uncertainty: Uncertainty
    times: Array  # (n,) of the camera's poses that the arm's stream covers
    base_from_tool: Array  # (n, 4, 4) at those times
    errors: Array  # (n,) metres between the target as seen and as the arm places it
    inliers: Array  # (n,) bool

    @property
    def rms(self) -> float:
        """Metres, over the inliers."""
        return float(np.sqrt(np.mean(self.errors[self.inliers] ** 2)))


def read_stream(path: Path) -> Stream:
    """From rows of t, x, y, z, qx, qy, qz, qw, in any order. Rows that repeat count once."""
    table = read_pose_table(path)
    rows = zip(table.keys, table.lines, strict=True)
    stamps = np.array([parse_number(key, path, line) for key, line in rows])
    times, first = np.unique(stamps, return_index=True)
    if len(times) < 0.9 * len(stamps):
        raise InputError(f"{path}: many rows share a time. Save the times with all their digits.")
    if len(times) < MIN_POSES:
        raise InputError(f"{path} has {len(times)} poses; a stream needs {MIN_POSES} or more.")
    if not 1 <= (duration := times[-1] - times[0]) <= MAX_DURATION_S:
        raise InputError(
            f"{path} spans {duration:.3g} s; a stream takes 1 to {MAX_DURATION_S:.0f} s. "
            "Give the times in seconds."
        )
    return Stream(times, table.poses[first])


def solve_streams(base_from_tool: Stream, target_from_camera: Stream, mount: str) -> StreamSolution:
    """Calibrates, or raises `RefusedError` with the likely cause."""
    mount = parse_mount(mount)
    refusals.require_metres(base_from_tool.poses)
    refusals.require_rotation(base_from_tool.poses)
    offset = _rough_offset(base_from_tool, target_from_camera)
    covered = base_from_tool.covers(target_from_camera.times + offset)
    if covered.sum() < MIN_POSES:
        raise RefusedError(f"the streams share only {covered.sum()} poses. Record both at once.")
    times, seen = (
        target_from_camera.times[covered],
        np.linalg.inv(target_from_camera.poses[covered]),
    )
    # Times since 1970 are too coarse, as floats, to take derivatives by.
    arm = Stream(base_from_tool.times - base_from_tool.times[0], base_from_tool.poses)
    arm_times = times - base_from_tool.times[0] + offset
    start = _start(arm.at(arm_times), seen, mount)
    camera, target = map(Pose.from_matrix, (start.parent_from_camera, start.holder_from_board))

    def residuals(step: Array, rows: Array) -> Array:
        """Per pose, the target's shift and turn; `step` moves the camera, target and clock."""
        holder = parent_from_holder(arm.at(arm_times[rows] + step[12]), mount)
        expected = (camera @ small_motion(step[:6])).inverse().as_matrix() @ holder
        expected = expected @ (target @ small_motion(step[6:12])).as_matrix()
        turn = Rotation.from_matrix(expected[:, :3, :3] @ seen[rows, :3, :3].swapaxes(1, 2))
        return np.hstack([expected[:, :3, 3] - seen[rows, :3, 3], _LEVER_M * turn.as_rotvec()])

    everything, step = np.arange(len(times)), np.zeros(13)
    inliers = _inliers(residuals(step, everything))
    for _ in range(2):
        rows = _thinned(everything[inliers], _MAX_FIT_POSES)
        fit = least_squares(lambda step, rows: residuals(step, rows).ravel(), step, args=(rows,))
        step = fit.x
        inliers = _inliers(residuals(step, everything))

    solution = StreamSolution(
        mount=mount,
        parent_from_camera=camera @ small_motion(step[:6]),
        clock_offset=float(offset + step[12]),
        uncertainty=_uncertainty(fit.jac, fit.fun),
        times=times,
        base_from_tool=arm.at(arm_times + step[12]),
        errors=np.linalg.norm(residuals(step, everything)[:, :3], axis=1),
        inliers=inliers,
    )
    if solution.rms > MAX_RMS_SHARE * np.median(np.linalg.norm(seen[:, :3, 3], axis=1)):
        raise RefusedError(
            f"the streams disagree by {solution.rms * 1000:.1f} mm RMS. A clock may drift, or the "
            "camera or target may be loose."
        )
    refusals.require_rotation(solution.base_from_tool[inliers])
    refusals.require_certain(solution.uncertainty)
    return solution


def _rough_offset(arm: Stream, camera: Stream) -> float:
    """Where the angular speeds correlate best. They are the same in any frame on a rigid body."""
    (first, first_known), (second, second_known) = _speeds(arm), _speeds(camera)

    def total(one: Array, other: Array) -> Array:
        return correlate(one, other, method="fft")

    count = np.maximum(total(first_known, second_known), 1)
    sum_first, sum_second = total(first, second_known), total(first_known, second)
    covariance = total(first, second) - sum_first * sum_second / count
    variances = (total(first**2, second_known) - sum_first**2 / count) * (
        total(first_known, second**2) - sum_second**2 / count
    )
    # A short overlap correlates well by chance.
    score = np.where(count >= count.max() / 2, covariance / np.sqrt(variances.clip(1e-12)), -1)
    return float(arm.times[0] - camera.times[0] + (score.argmax() - len(second) + 1) * _GRID_S)


def _speeds(stream: Stream) -> tuple[Array, Array]:
    """On a regular grid: the angular speed, and 1 where it is known. Elsewhere both are 0."""
    times = stream.times[0] + np.arange(0, np.ptp(stream.times), _GRID_S)
    ends = [times - _SPEED_SPAN_S / 2, times + _SPEED_SPAN_S / 2]
    before, after = (Rotation.from_matrix(stream.at(end)[:, :3, :3]) for end in ends)
    speeds = (before.inv() * after).magnitude() / _SPEED_SPAN_S
    known = (stream.covers(ends[0]) & stream.covers(ends[1])).astype(float)
    # Ranks, because a tracker's glitch looks like a very fast turn.
    return known * speeds.argsort().argsort() / len(speeds), known


def _start(base_from_tool: Array, seen: Array, mount: Mount) -> Start:
    rows = _thinned(np.arange(len(seen)), _START_POSES)
    poses, seen = base_from_tool[rows], seen[rows]
    start = robust_start(parent_from_holder(poses, mount), seen)
    if not start.misfit <= refusals.MAX_START_MISFIT:
        cause = refusals.misread_poses(poses, np.arange(len(rows)), seen, np.eye(4)[None], mount)
        raise RefusedError(
            cause
            or "no camera pose and clock offset explain the streams. Check that they record the "
            f"same motion, and that {CAMERA_FILE} has the camera's pose in the target's frame."
        )
    if abs(start.scale - 1) > refusals.MAX_SCALE_ERROR:
        raise RefusedError(
            f"the arm moves {start.scale:.3g} times as far as the camera does. Check the target's "
            "size in the tracker, and that both streams are in metres."
        )
    refusals.require_plausible(start, mount)
    return start


def _thinned(rows: Array, limit: int) -> Array:
    return rows[:: -(-len(rows) // limit)]


def _inliers(residuals: Array) -> Array:
    errors = np.linalg.norm(residuals, axis=1)
    return errors <= max(_OUTLIER_M, _OUTLIER_MEDIANS * float(np.median(errors)))


def _uncertainty(jacobian: Array, residuals: Array) -> Uncertainty:
    steps = []
    for stretch in np.array_split(np.arange(len(residuals)), _STRETCHES):
        kept = np.delete(jacobian, stretch, axis=0), -np.delete(residuals, stretch)
        steps.append(np.linalg.lstsq(*kept, rcond=None)[0])
    return Uncertainty.from_steps(np.array(steps))
