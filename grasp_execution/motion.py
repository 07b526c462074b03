"""The only way to move the arm: plan, pass the gate, execute."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from grasp_core.cell import Cell
from grasp_core.errors import UnreachableError
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Arm, Gripper, Hand
from grasp_core.trajectory import Trajectory
from grasp_execution import gate
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner


@dataclass(frozen=True)
class Move:
    trajectory: Trajectory
    hand: Hand

    @property
    def end(self) -> Array:
        return self.trajectory.end


class Motion:
    def __init__(
        self,
        cell: Cell,
        arm: Arm,
        gripper: Gripper,
        clock: Callable[[], float] = time.monotonic,
        poll: Callable[[], None] = lambda: None,
    ) -> None:
        """`poll` is called while a planner works, and raises FaultError to abandon the plan."""
        self.arrived_at = clock()
        self._clock = clock
        self.cell = cell
        self.gripper = gripper
        self.collisions = Collisions(cell)
        self._planner = load_planner(cell, self.collisions, poll)
        self._arm = arm

    def joints(self) -> Array:
        return self._arm.joints()

    def plan_free(self, start: Array, goal: Pose, hand: Hand) -> Move:
        return Move(self._planner.free(start, goal, hand), hand)

    def plan_straight(self, start: Array, goal: Pose, hand: Hand) -> Move:
        speed = self.cell.speed.approach if hand.touching else self.cell.speed.tool
        return Move(self._planner.straight(start, goal, hand, speed), hand)

    def run(self, move: Move) -> None:
        if self.cell.dry_run:
            raise UnreachableError("This is a dry run, so nothing moves.")
        gate.check(move.trajectory, self.joints(), move.hand, self.cell, self.collisions)
        self._arm.execute(move.trajectory)
        self.arrived_at = self._clock()

    def move_to(self, goal: Pose) -> None:
        """Takes the empty tool to a base-frame pose."""
        self.run(self.plan_free(self.joints(), goal, Hand(self.gripper.opening())))
