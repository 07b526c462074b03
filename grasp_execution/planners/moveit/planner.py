"""OMPL for free moves and Pilz LIN for straight ones. MoveIt plans, and never executes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from grasp_core.cell import Cell
from grasp_core.errors import UnreachableError
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution.collisions import Collisions
from grasp_execution.gate import peak_speed
from grasp_execution.planners.base import SEARCH_S, BasePlanner
from grasp_execution.planners.moveit.bodies import scene_bodies
from grasp_execution.planners.moveit.configuration import configure
from grasp_execution.planners.moveit.process import WorkerProcess
from grasp_execution.planners.moveit.requests import Body, Request, SearchTimeError
from grasp_execution.planners.timing import excess

_FREE_TRIES = 6  # a path may graze something between OMPL's checks, and the next one differs
_SLOW_PACE = 0.3  # Pilz refuses a line that is too fast for a joint, and never slows it


class MoveItPlanner(BasePlanner):
    """The worker starts with the first plan, so making a planner only checks its configuration."""

    def __init__(self, cell: Cell, collisions: Collisions, poll: Callable[[], None]) -> None:
        super().__init__(cell, collisions, poll)
        self._config = configure(cell)
        self._worker = WorkerProcess((cell, self._config, SEARCH_S), poll)

    def _free(self, ends: Array, room: Array, hand: Hand) -> Trajectory:
        request = Request(self._bodies(hand), ends[0], ends[1], room, self._cruise(ends))
        for _ in range(_FREE_TRIES):
            try:
                return self._limited(self._worker.plan(request), hand, self._cell.speed.tool)
            except SearchTimeError:
                raise
            except UnreachableError as error:
                refusal = str(error)
        raise UnreachableError(refusal)

    def _straight(self, start: Array, goal: Pose, hand: Hand, speed: float) -> Trajectory:
        fraction = min(1.0, speed / self._config.line_speed)
        request = Request(self._bodies(hand), start, goal, self._cell.arm_model.limits, fraction)
        try:
            planned = self._worker.plan(request)
        except UnreachableError:
            slower = replace(request, speed=request.speed * _SLOW_PACE, acceleration=_SLOW_PACE**2)
            planned = self._worker.plan(slower)
        return self._limited(planned, hand, speed)

    def _bodies(self, hand: Hand) -> dict[str, Body]:
        return scene_bodies(self._cell, self._config, self._collisions.pile, hand)

    def _cruise(self, ends: Array) -> float:
        """The fraction of the joints' speeds at which the direct move keeps to the tool's limit.

        MoveIt's timing knows no such limit, and slowing a whole move afterwards wastes more time.
        """
        shortest = np.abs((ends[1] - ends[0]) / self._cell.arm_model.speeds).max()
        tool = self._cell.base_from_tool(np.linspace(ends[0], ends[1], 20))[:, :3, 3]
        limit = self._cell.speed.tool
        return limit / max(limit, peak_speed(np.linspace(0, shortest, 20), tool))

    def _limited(self, planned: Trajectory, hand: Hand, tool_speed: float) -> Trajectory:
        """MoveIt's motion, slowed where the cell's limits demand it but never hastened."""
        smooth = _smoothed(planned)
        return self._checked(smooth.slowed(max(1, excess(smooth, self._cell, tool_speed))), hand)


def _smoothed(planned: Trajectory) -> Trajectory:
    """The same points, with velocities that suit a controller's cubics.

    Pilz's velocities are half a step late, and a last step may be so short that it is all noise.
    """
    times, positions = planned.times, planned.positions
    if len(times) > 2 and times[-1] - times[-2] < times[1] / 2:
        times, positions = np.delete(times, -2), np.delete(positions, -2, axis=0)
    velocities = CubicSpline(times, positions, bc_type="clamped")(times, 1)
    velocities[[0, -1]] = 0
    return Trajectory(times, positions, velocities)
