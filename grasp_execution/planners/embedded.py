"""The planner that needs no MoveIt."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from grasp_core.errors import UnreachableError
from grasp_core.links import as_pose
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution.planners.base import BasePlanner
from grasp_execution.planners.detour import find_detour
from grasp_execution.planners.timing import join, time_path

_LINE_STEP_M = 0.02
_LINE_STEP_RAD = 0.1
_MAX_JUMP_RAD = 0.35  # a larger change over one step of a line is a singularity or a flip
_VOLUME_STEP_RAD = 0.01


class EmbeddedPlanner(BasePlanner):
    def _free(self, ends: Array, room: Array, hand: Hand) -> Trajectory:
        with suppress(UnreachableError):
            return self._through(ends, hand)
        corners = find_detour(ends[0], ends[1], room, lambda path: self._clear(path, hand))
        return self._through(corners, hand)

    def _through(self, corners: Array, hand: Hand) -> Trajectory:
        speed = self._cell.speed.tool
        moves = [time_path(np.array(pair), self._cell, speed) for pair in pairwise(corners)]
        return self._checked(join(moves), hand)

    def _straight(self, start: Array, goal: Pose, hand: Hand, speed: float) -> Trajectory:
        begin = as_pose(self._cell.base_from_tool(start))
        length = float(np.linalg.norm(goal.position - begin.position))
        steps = int(max(length / _LINE_STEP_M, begin.angle_to(goal) / _LINE_STEP_RAD)) + 2
        path = [start]
        for fraction in np.linspace(0, 1, steps + 1)[1:]:
            path.append(self._ik.nearest(begin.interpolate(goal, fraction), path[-1]))
        if np.abs(np.diff(path, axis=0)).max() > _MAX_JUMP_RAD:
            raise UnreachableError("The straight line passes a singularity or a joint limit.")
        return self._checked(time_path(np.array(path), self._cell, speed), hand)

    def _clear(self, path: Array, hand: Hand) -> bool:
        """Whether the straight joint move from the first to the last of `path` is allowed."""
        self._poll()
        count = int(np.abs(path[-1] - path[0]).max() / _VOLUME_STEP_RAD) + 2
        tool = self._cell.base_from_tool(np.linspace(path[0], path[-1], count))[:, :3, 3]
        inside = bool(self._cell.allowed.contains(tool).all())
        return inside and not self._collisions.first_hit(path, hand)
