"""The one check that every trajectory passes before a driver sees it. It trusts no planner."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import UnsafeTrajectoryError
from grasp_core.pose import Array
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution.collisions import Collisions

START_TOLERANCE_RAD = 0.005

_AT_REST_RAD_S = 1e-6
_ROUNDING = 1 + 1e-6
_SAMPLE_STEP_RAD = 0.01
_CHORD_ERROR_RAD = 1e-4  # how far the curve may stray from the line between two samples
_INSTANT_S = 1e-6
_MAX_SAMPLES = 200_000
_MAX_POINTS = 10_000
_ABSURD = 1e6  # rad or rad/s; far larger numbers would overflow in the checks
_MAX_DURATION_S = 600.0


def check(
    trajectory: Trajectory,
    joints: Array,
    hand: Hand,
    cell: Cell,
    collisions: Collisions,
    changes: Sequence[tuple[float, Hand]] = (),
) -> None:
    """Raises UnsafeTrajectoryError unless an arm at `joints` may follow `trajectory`.

    From the time of each of the `changes` on, its hand replaces the one before.
    """
    trajectory = replace(trajectory)  # without its cached curve, which its points may have left
    starts, hands = zip((0.0, hand), *changes, strict=True)
    problem = _malformed(trajectory, joints, starts, hands)
    if not problem:
        spans = pairwise([*starts, trajectory.duration])
        parts = [trajectory.between(*span) for span in spans] if changes else [trajectory]
        found = (_astray(*pair, cell, collisions) for pair in zip(parts, hands, strict=True))
        problem = _overdriven(trajectory, cell) or next(filter(None, found), None)
    if problem:
        raise UnsafeTrajectoryError(f"The safety gate refused a trajectory: {problem}.")


def violation(trajectory: Trajectory, hand: Hand, cell: Cell, collisions: Collisions) -> str | None:
    """The first limit that a well-formed trajectory breaks, if any."""
    return _overdriven(trajectory, cell) or _astray(trajectory, hand, cell, collisions)


def _overdriven(trajectory: Trajectory, cell: Cell) -> str | None:
    if (trajectory.peak_speeds() > cell.arm_model.speeds * _ROUNDING).any():
        return "a joint is too fast"
    if trajectory.peak_accelerations().max() > cell.speed.acceleration * _ROUNDING:
        return "a joint accelerates too hard"
    return None


def _astray(trajectory: Trajectory, hand: Hand, cell: Cell, collisions: Collisions) -> str | None:
    if _sample_count(trajectory) > _MAX_SAMPLES:
        return "it is too long to be checked"
    times, path, tool = sweep(trajectory, cell)
    lower, upper = cell.arm_model.limits
    if ((path < lower) | (path > upper)).any():
        return "a joint passes its limit"
    if not cell.allowed.contains(tool).all():
        return "the tool leaves its allowed volume"
    limit = cell.speed.approach if hand.touching else np.inf
    if peak_speed(times, tool) > min(limit, cell.speed.tool) * _ROUNDING:
        return "the tool is too fast"
    if hit := collisions.first_hit(path[::2], hand):
        return f"{hit} collide"
    return None


def sweep(trajectory: Trajectory, cell: Cell) -> tuple[Array, Array, Array]:
    """Close samples of the curve that the controller follows: times, joints and tool positions.

    They come in pairs, an instant apart, so that they show the tool's speed and not only its mean.
    """
    curve = trajectory.spline
    even = np.linspace(0, trajectory.duration, _sample_count(trajectory))
    # Each joint's farthest and fastest instants are among them.
    extremes = [curve.derivative(order).roots(extrapolate=False) for order in (1, 2)]
    times = np.concatenate([even, trajectory.dense_times(4), *extremes[0], *extremes[1]])
    times = np.unique(times[np.isfinite(times)].clip(0, trajectory.duration - _INSTANT_S))
    times = times[np.diff(times, prepend=-1) > 2 * _INSTANT_S]
    times = (times[:, None] + [0, _INSTANT_S]).ravel()
    path = curve(times)
    return times, path, cell.base_from_tool(path)[:, :3, 3]


def tool_speed_of(trajectory: Trajectory, cell: Cell) -> float:
    times, _, tool = sweep(trajectory, cell)
    return peak_speed(times, tool)


def haste(trajectory: Trajectory, cell: Cell, tool_speed: float) -> float:
    """The factor by which to slow `trajectory` so that it just keeps to every limit."""
    return max(
        (trajectory.peak_speeds() / cell.arm_model.speeds).max(),
        np.sqrt(trajectory.peak_accelerations().max() / cell.speed.acceleration),
        tool_speed_of(trajectory, cell) / tool_speed,
    )


def peak_speed(times: Array, positions: Array) -> float:
    return float((np.linalg.norm(np.diff(positions, axis=0), axis=1) / np.diff(times)).max())


def _sample_count(trajectory: Trajectory) -> int:
    per_second = max(
        trajectory.peak_speeds().max() / _SAMPLE_STEP_RAD,
        np.sqrt(trajectory.peak_accelerations().max() / (8 * _CHORD_ERROR_RAD)),
    )
    return int(per_second * trajectory.duration) + 2


def _malformed(
    trajectory: Trajectory, joints: Array, starts: Sequence[float], hands: Sequence[Hand]
) -> str | None:
    times, positions, velocities = trajectory.times, trajectory.positions, trajectory.velocities
    shape = (times.size, len(joints))
    if times.ndim != 1 or positions.shape != shape or velocities.shape != shape:
        return "it needs a position and a velocity for every joint at every time"
    if not 2 <= len(times) <= _MAX_POINTS:
        return f"it needs 2 to {_MAX_POINTS} points"
    numbers = (times, positions, velocities, joints, [hand.opening for hand in hands])
    if not all(np.isfinite(values).all() for values in numbers):
        return "a number is not finite"
    if times[0] != 0 or np.diff(times).min() < 1e-6 or times[-1] > _MAX_DURATION_S:
        return f"its times must rise from zero to {_MAX_DURATION_S:g} s at most"
    if not (np.diff([*starts, times[-1]]) >= 1e-6).all():
        return "its hands must follow each other within it"
    if max(np.abs(positions).max(), np.abs(velocities).max()) > _ABSURD:
        return "a number is out of all range"
    if np.abs(positions[0] - joints).max() > START_TOLERANCE_RAD:
        return "it does not start where the arm is"
    if np.abs(velocities[[0, -1]]).max() > _AT_REST_RAD_S:
        return "it does not start and end at rest"
    return None
