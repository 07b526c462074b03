"""Fits a trajectory to what MotoROS2 takes, without leaving what the gate passed."""

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import UnsafeTrajectoryError
from grasp_core.pose import Array
from grasp_core.trajectory import Trajectory
from grasp_execution.gate import haste, tool_speed_of

MAX_POINTS = 200
PATH_TOLERANCE_RAD = 2e-4  # 0.4 mm at an MA2010's full reach

_TICKS_PER_S = 1000
_HEADROOM = 1.005
_MAX_ROUNDS = 12


def fit(trajectory: Trajectory, start: Array, cell: Cell) -> Trajectory:
    """The same path from exactly `start`, in at most 200 points at whole milliseconds.

    It is slowed for as long as moving the points makes it break a limit that it had kept.
    """
    tool_limit = max(tool_speed_of(trajectory, cell), min(cell.speed.approach, cell.speed.tool))
    for _ in range(_MAX_ROUNDS):
        ticks = np.ceil(round(trajectory.duration * _TICKS_PER_S, 6))
        trajectory = trajectory.slowed(ticks / _TICKS_PER_S / trajectory.duration)
        fitted = _from(start, _resampled(trajectory))
        if (excess := haste(fitted, cell, tool_limit)) <= 1:
            return fitted
        trajectory = trajectory.slowed(excess * _HEADROOM)
    raise UnsafeTrajectoryError("A trajectory cannot keep its limits at MotoROS2's milliseconds.")


def _resampled(trajectory: Trajectory) -> Trajectory:
    """Keeps every point if it can, and otherwise those without which the path strays most."""
    times = np.unique(np.round(trajectory.times * _TICKS_PER_S)) / _TICKS_PER_S
    if len(times) > MAX_POINTS:
        path, kept = trajectory.spline(times), {0, len(times) - 1}
        for _ in range(MAX_POINTS - 2):
            coarse = _sampled(trajectory, times[sorted(kept)])
            kept.add(int(np.abs(coarse.spline(times) - path).max(axis=1).argmax()))
        times = times[sorted(kept)]
    resampled, dense = _sampled(trajectory, times), trajectory.dense_times()
    if np.abs(resampled.spline(dense) - trajectory.spline(dense)).max() > PATH_TOLERANCE_RAD:
        raise UnsafeTrajectoryError(
            f"A trajectory cannot keep its path in MotoROS2's {MAX_POINTS} points."
        )
    return resampled


def _sampled(trajectory: Trajectory, times: Array) -> Trajectory:
    return Trajectory(times, trajectory.spline(times), trajectory.spline(times, 1))


def _from(start: Array, trajectory: Trajectory) -> Trajectory:
    """The small offset at the start fades along one cubic, so that it adds no jolt."""
    offset = np.outer([1, 0], start - trajectory.positions[0])
    fading = Trajectory(trajectory.times[[0, -1]], offset, np.zeros_like(offset))
    shift = _sampled(fading, trajectory.times)
    positions = trajectory.positions + shift.positions
    return Trajectory(trajectory.times, positions, trajectory.velocities + shift.velocities)
