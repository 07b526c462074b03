"""Calibrating from two streams of poses whose clocks differ by an unknown, constant offset."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from calibration import refusals
from calibration.closed_form import Mount, Start, parent_from_holder, parse_mount, robust_start
from calibration.refinement import small_motion
from calibration.refusals import RefusedError
from calibration.timed_poses import MIN_POSES, Stream, likely_offsets
from calibration.uncertainty import Uncertainty
from grasp_core.pose import Array, Pose

CAMERA_FILE = "target_from_camera.csv"
MAX_RMS_SHARE = 0.02  # of the distance to the target
_MAX_FIT_POSES = 3000
_START_POSES = 100
_MAX_START_SCALE_ERROR = 0.5  # loose, as the clocks are only roughly aligned there
_LEVER_M = 0.1  # an error in the target's rotation counts as it shows this far from its origin
_OUTLIER_MEDIANS = 5.0
_OUTLIER_M = 0.001
# Neighbouring poses share their errors, so whole stretches are left out, not single poses.
_STRETCHES = 10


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


def solve_streams(base_from_tool: Stream, target_from_camera: Stream, mount: str) -> StreamSolution:
    """Calibrates, or raises `RefusedError` with the likely cause."""
    mount = parse_mount(mount)
    refusals.require_metres(base_from_tool.poses)
    refusals.require_rotation(base_from_tool.poses)
    offset, start = _start(base_from_tool, target_from_camera, mount)
    times, seen = _shared(base_from_tool, target_from_camera, offset)
    # Times since 1970 are too coarse, as floats, to take derivatives by.
    arm = Stream(base_from_tool.times - base_from_tool.times[0], base_from_tool.poses)
    arm_times = times - base_from_tool.times[0] + offset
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
    rows = _thinned(everything[inliers], _START_POSES)
    holders = parent_from_holder(solution.base_from_tool[rows], mount)
    _require_true_size(robust_start(holders, seen[rows]), refusals.MAX_SCALE_ERROR)
    if solution.rms > MAX_RMS_SHARE * np.median(np.linalg.norm(seen[:, :3, 3], axis=1)):
        raise RefusedError(
            f"the streams disagree by {solution.rms * 1000:.1f} mm RMS. A clock may drift, or the "
            "camera or target may be loose."
        )
    refusals.require_rotation(solution.base_from_tool[inliers])
    refusals.require_certain(solution.uncertainty)
    return solution


def _shared(arm: Stream, camera: Stream, offset: float) -> tuple[Array, Array]:
    """The camera's times that the arm's stream covers, and `camera_from_target` at them."""
    covered = arm.covers(camera.times + offset)
    return camera.times[covered], np.linalg.inv(camera.poses[covered])


def _start(arm: Stream, camera: Stream, mount: Mount) -> tuple[float, Start]:
    """The likely offset under which the streams agree best, and the closed form's fit there."""
    attempts, pairs = [], []
    for offset in likely_offsets(arm, camera):
        times, seen = _shared(arm, camera, offset)
        if len(times) >= MIN_POSES:
            poses, seen = (
                arm.at(_thinned(times, _START_POSES) + offset),
                _thinned(seen, _START_POSES),
            )
            attempts.append((offset, robust_start(parent_from_holder(poses, mount), seen)))
            pairs.append((poses, seen))
    if not attempts:
        raise RefusedError(f"the streams share fewer than {MIN_POSES} poses. Record both at once.")
    offset, start = min(attempts, key=lambda attempt: attempt[1].misfit)
    if not start.misfit <= refusals.MAX_START_MISFIT:
        poses, seen = pairs[0]
        cause = refusals.misread_poses(poses, np.arange(len(poses)), seen, np.eye(4)[None], mount)
        cause = cause or "the streams fit at no clock offset. Do they record the same motion?"
        # An inverted camera stream looks just like the other mounting.
        raise RefusedError(
            f"{cause} First check that {CAMERA_FILE} has the camera's pose in the target's frame."
        )
    refusals.require_plausible(start, mount)
    _require_true_size(start, _MAX_START_SCALE_ERROR)
    return offset, start


def _require_true_size(fit: Start, tolerance: float) -> None:
    if abs(fit.scale - 1) > tolerance:
        raise RefusedError(
            f"the arm moves {fit.scale:.3g} times as far as the camera does. Check the target's "
            "size in the tracker, and that both streams are in metres."
        )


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
