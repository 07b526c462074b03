"""The arm's and the gripper's actions, as the real drivers offer them."""

from collections.abc import Callable, Generator
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle

from grasp_core.errors import ArmBlockedError, InputError
from grasp_ros.actions import FollowJointTrajectory, GripperCommand
from grasp_ros.messages import to_trajectory
from grasp_ros.node import CellNode
from grasp_sim.fingers import GRIP_TOLERANCE
from grasp_sim.world import World

# A goal in progress: it yields every tick, and returns whether it succeeded, with its result.
Job = Generator[None, None, tuple[bool, Any]]


class Servers:
    """One goal runs at a time, a tick at each call of `advance`."""

    def __init__(self, node: CellNode, world: Callable[[], World]) -> None:
        self._world = world
        self._running: tuple[ServerGoalHandle, Job, Any] | None = None
        self._serve(node, FollowJointTrajectory, node.cell.arm_model.action, self._follow)
        self._serve(node, GripperCommand, node.cell.gripper_model.action, self._grip)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def advance(self) -> None:
        assert self._running
        goal, job, empty_result = self._running
        if goal.is_cancel_requested:
            job.close()
            self._finish(goal, ServerGoalHandle.canceled, empty_result)
            return
        try:
            next(job)
        except StopIteration as stop:
            succeeded, result = stop.value
            ending = ServerGoalHandle.succeed if succeeded else ServerGoalHandle.abort
            self._finish(goal, ending, result)

    def _finish(self, goal: ServerGoalHandle, ending: Callable[[Any], None], result: Any) -> None:
        """rclpy takes a goal's result only from an execute callback, so that runs last."""

        def report(handle: ServerGoalHandle) -> Any:
            ending(handle)
            return result

        self._running = None
        goal.execute(report)

    def _serve(self, node: CellNode, kind: Any, name: str, start: Callable[[Any], Job]) -> None:
        def accept(goal: ServerGoalHandle) -> None:
            self._running = (goal, start(goal.request), kind.Result())

        ActionServer(
            node,
            kind,
            node.device(name),
            execute_callback=lambda _: kind.Result(),
            goal_callback=lambda _: GoalResponse.REJECT if self.busy else GoalResponse.ACCEPT,
            handle_accepted_callback=accept,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=10,
        )

    def _follow(self, goal: Any) -> Job:
        world, result = self._world(), FollowJointTrajectory.Result
        try:
            names = world.cell.arm_model.joint_names
            yield from world.follow(to_trajectory(goal.trajectory, names, world.joints))
        except InputError as error:
            return False, result(error_code=result.INVALID_GOAL, error_string=str(error))
        except ArmBlockedError as error:
            return False, result(error_code=result.PATH_TOLERANCE_VIOLATED, error_string=str(error))
        return True, result()

    def _grip(self, goal: Any) -> Job:
        world, position = self._world(), goal.command.position
        gripper = world.cell.gripper_model
        if not -GRIP_TOLERANCE <= position / gripper.closed <= 1 + GRIP_TOLERANCE:
            return False, GripperCommand.Result(position=world.finger_position)
        yield from world.grip(position)
        reached = abs(world.finger_position - position) < GRIP_TOLERANCE * gripper.closed
        reached &= not (gripper.cup and world.holding)
        return True, GripperCommand.Result(
            position=world.finger_position,
            effort=0.0 if reached else float(gripper.force),
            stalled=not reached,
            reached_goal=reached,
        )
