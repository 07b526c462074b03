"""Time-optimal timing of a joint path."""

from functools import lru_cache

import numpy as np
import toppra
from toppra.algorithm import TOPPRA
from toppra.constraint import Constraint, JointAccelerationConstraint, JointVelocityConstraint

from grasp_core.cell import Cell
from grasp_core.errors import UnreachableError
from grasp_core.pose import Array
from grasp_core.trajectory import Trajectory
from grasp_execution.gate import haste

_GRID_POINTS = 25
_NUDGE_RAD = 0.01  # a move this short is one cubic: TOPP-RA and MoveIt both fail on tiny ones
_NUDGE_S = 0.05
_HEADROOM = 1.002  # the gate samples the tool's speed at other instants


def time_path(path: Array, cell: Cell, tool_speed: float) -> Trajectory:
    """The fastest rest-to-rest motion along the spline through evenly spaced `path` (n, 6)."""
    if is_nudge(path):
        nudge = Trajectory(np.array([0, _NUDGE_S]), path[[0, -1]], np.zeros((2, 6)))
        return nudge.slowed(max(1, excess(nudge, cell, tool_speed)))
    # The points crowd at both ends, where the speed changes.
    grid = (1 - np.cos(np.linspace(0, np.pi, _GRID_POINTS))) / 2
    curve = toppra.SplineInterpolator(np.linspace(0, 1, len(path)), path)
    joints, slopes = curve(grid), curve(grid, 1)

    # The distance that the tool has covered is a seventh joint, whose speed limit is the tool's.
    steps = np.linalg.norm(np.diff(cell.base_from_tool(joints)[:, :3, 3], axis=0), axis=1)
    covered = np.concatenate([[0], np.cumsum(steps)])
    limits = _constraints((*cell.arm_model.speeds, tool_speed), cell.speed.acceleration)
    extended = toppra.SplineInterpolator(grid, np.column_stack([joints, covered]))
    solver = TOPPRA(limits, extended, gridpoints=grid, solver_wrapper="seidel")
    _, rates, _ = solver.compute_parameterization(0, 0)
    if rates is None or not np.isfinite(rates).all():
        raise UnreachableError("The path cannot be followed inside the joints' limits.")
    rates[[0, -1]] = 0
    times = np.concatenate([[0], np.cumsum(2 * np.diff(grid) / (rates[:-1] + rates[1:]))])
    trajectory = Trajectory(times, joints, slopes * rates[:, None])
    # The limits hold at the grid points; this makes them hold between the points too.
    return trajectory.slowed(excess(trajectory, cell, tool_speed))


@lru_cache  # making them takes longer than solving with them
def _constraints(speeds: tuple[float, ...], acceleration: float) -> list[Constraint]:
    accelerations = np.append(np.full(6, acceleration), 1e3)
    return [JointVelocityConstraint(np.array(speeds)), JointAccelerationConstraint(accelerations)]


def is_nudge(path: Array) -> bool:
    return bool(np.ptp(path, axis=0).max() < _NUDGE_RAD)


def excess(trajectory: Trajectory, cell: Cell, tool_speed: float) -> float:
    """The factor by which to slow `trajectory` so that the gate is sure to pass it."""
    return _HEADROOM * haste(trajectory, cell, tool_speed)


def join(trajectories: list[Trajectory]) -> Trajectory:
    """Rest-to-rest trajectories, one after the other."""
    first, *rest = trajectories
    starts = np.cumsum([trajectory.duration for trajectory in trajectories])
    return Trajectory(
        np.concatenate(
            [first.times, *(t.times[1:] + s for t, s in zip(rest, starts, strict=False))]
        ),
        np.vstack([first.positions, *(t.positions[1:] for t in rest)]),
        np.vstack([first.velocities, *(t.velocities[1:] for t in rest)]),
    )
