"""The only way to move the arm: plan, pass the gate, execute."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import UnreachableError
from grasp_core.links import as_pose
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Arm, Gripper, Hand
from grasp_core.trajectory import Trajectory
from grasp_execution import gate
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner
from grasp_execution.planners.ik import InverseKinematics

_MAX_SWING_RAD = np.radians(150)
_SAME_POSTURE_RAD = 0.1


@dataclass(frozen=True)
class Move:
    trajectory: Trajectory
    hands: tuple[Hand, ...]  # one after the other
    changes: tuple[float, ...] = ()  # when each but the first begins

    @property
    def end(self) -> Array:
        return self.trajectory.end

    def slowed(self, factor: float) -> "Move":
        changes = tuple(factor * time for time in self.changes)
        return Move(self.trajectory.slowed(factor), self.hands, changes)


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
        return Move(self._planner.free(start, goal, hand), (hand,))

    def plan_straight(self, start: Array, goal: Pose, hand: Hand) -> Move:
        speed = self.cell.speed.approach if hand.touching else self.cell.speed.tool
        return Move(self._planner.straight(start, goal, hand, speed), (hand,))

    def run(self, move: Move) -> None:
        if self.cell.dry_run:
            raise UnreachableError("This is a dry run, so nothing moves.")
        self.check(move, self.joints())
        self._arm.execute(move.trajectory)
        self.arrived_at = self._clock()

    def check(self, move: Move, joints: Array) -> None:
        """Raises UnsafeTrajectoryError unless the gate lets an arm at `joints` make the move."""
        hand, *later = move.hands
        changes = list(zip(move.changes, later, strict=True))
        gate.check(move.trajectory, joints, hand, self.cell, self.collisions, changes)

    def move_to(self, goal: Pose) -> None:
        """Takes the empty tool to a base-frame pose."""
        self.run(self.plan_free(self.joints(), goal, Hand(self.gripper.opening())))

    def move_from_anywhere(self, goal: Pose) -> None:
        """As `move_to`, for an arm that a person may have jogged: it never swings far."""
        start = self.joints()
        self.require_usual_posture(start)
        move = self.plan_free(start, goal, Hand(self.gripper.opening()))
        travel = np.ptp(move.trajectory.positions, axis=0)
        if travel.max() > _MAX_SWING_RAD:
            name = self.cell.arm_model.joint_names[travel.argmax()]
            raise UnreachableError(
                f"{name} would turn by {np.degrees(travel.max()):.0f} degrees. Jog the arm nearer."
            )
        self.run(move)

    def require_usual_posture(self, joints: Array) -> None:
        """Planners keep to the posture of `home`, and reaching it from another is a wide swing."""
        robot, here = self.cell.arm_model, as_pose(self.cell.base_from_tool(joints))
        usual = InverseKinematics(self.cell).nearest(here, np.array(robot.home))
        if np.abs(usual - joints).max() > _SAME_POSTURE_RAD:
            home = ", ".join(f"{angle:.0f}" for angle in np.degrees(robot.home))
            raise UnreachableError(
                f"The arm is in another posture, or wound further, than its file's home ({home} "
                "degrees). Jog it near there."
            )
