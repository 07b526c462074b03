"""What the planners share: the choice of posture, and the promise to satisfy the gate."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import UnreachableError
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution.collisions import Collisions
from grasp_execution.gate import violation
from grasp_execution.planners.ik import InverseKinematics
from grasp_execution.planners.timing import is_nudge, time_path

SEARCH_S = 2.0

_ROOM_RAD = 1.2  # how far a joint may stray outside the range from its start to its goal


class BasePlanner(ABC):
    def __init__(self, cell: Cell, collisions: Collisions, poll: Callable[[], None]) -> None:
        self._cell = cell
        self._collisions = collisions
        self._poll = poll
        self._ik = InverseKinematics(cell)

    def free(self, start: Array, goal: Pose, hand: Hand) -> Trajectory:
        # Goals near home keep the arm in one posture, and its cable from winding up.
        ends = self._ends(start, goal, hand, near=np.array(self._cell.arm_model.home))
        if is_nudge(ends):
            return self._checked(time_path(ends, self._cell, self._cell.speed.tool), hand)
        room = np.array([ends.min(axis=0) - _ROOM_RAD, ends.max(axis=0) + _ROOM_RAD])
        return self._free(ends, room.clip(*self._cell.arm_model.limits), hand)

    def straight(self, start: Array, goal: Pose, hand: Hand, speed: float) -> Trajectory:
        ends = self._ends(start, goal, hand, near=start)
        speed = min(speed, self._cell.speed.tool)
        if is_nudge(ends):
            return self._checked(time_path(ends, self._cell, speed), hand)
        return self._straight(start, goal, hand, speed)

    @abstractmethod
    def _free(self, ends: Array, room: Array, hand: Hand) -> Trajectory:
        """A checked move between the joint angles `ends` (2, 6), inside `room` (2, 6)."""

    @abstractmethod
    def _straight(self, start: Array, goal: Pose, hand: Hand, speed: float) -> Trajectory:
        """A checked move on a line."""

    def _ends(self, start: Array, goal: Pose, hand: Hand, near: Array) -> Array:
        """The joint angles (2, 6) of start and goal. No search is spent on a hopeless pair."""
        self._poll()
        ends = np.array([start, self._ik.nearest(goal, near)])
        lower, upper = self._cell.arm_model.limits
        inside = self._cell.allowed.contains(self._cell.base_from_tool(ends)[:, :3, 3])
        for place, joints, allowed in zip(("start", "goal"), ends, inside, strict=True):
            if not ((joints >= lower) & (joints <= upper)).all():
                raise UnreachableError(f"At the {place}, a joint is past its limit.")
            if not allowed:
                raise UnreachableError(f"At the {place}, the tool is outside its allowed volume.")
            if hit := self._collisions.first_hit(joints[None], hand):
                raise UnreachableError(f"At the {place}, {hit} collide.")
        return ends

    def _checked(self, trajectory: Trajectory, hand: Hand) -> Trajectory:
        if problem := violation(trajectory, hand, self._cell, self._collisions):
            raise UnreachableError(f"On the way, {problem}.")
        return trajectory
