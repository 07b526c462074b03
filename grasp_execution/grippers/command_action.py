"""Any gripper behind a GripperCommand or a ParallelGripperCommand action."""

from typing import Any

from sensor_msgs.msg import JointState

from grasp_core.errors import FaultError, InputError
from grasp_execution.connection import Connection
from grasp_ros.actions import GripperCommand, ParallelGripperCommand

_TIMEOUT_S = 5.0
_STILL_S = 0.1
_STILL_M = 0.0005


class CommandActionGripper:
    _ACTION: Any = GripperCommand

    def __init__(self, connection: Connection) -> None:
        cell = connection.node.cell
        self._connection, self._model = connection, cell.gripper_model
        self._joint = self._model.joint_names[:1]
        action = cell.gripper_driver.action or self._model.action
        self._client = connection.action_client(self._ACTION, action)
        connection.watchers.append(self._watch)

    def opening(self) -> float:
        if self._model.cup:
            return 0.0
        return self._model.opening_at(self._connection.positions(self._joint)[0])

    def open(self, opening: float) -> None:
        self._command(self._model.position_at(opening))

    def close(self) -> None:
        self._command(self._model.closed)

    def holding(self) -> bool:
        if self._model.cup:  # it has no joint to report on; it "stalls" when it has a seal
            return self._command(self._model.closed)
        return self._model.holds_at(self.opening())

    def _goal(self, position: float, force: float) -> Any:
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = position, force
        return goal

    def _command(self, position: float) -> bool:
        """Returns whether it stalled."""
        connection, goal = self._connection, self._goal(float(position), float(self._model.force))
        # Cancelling could relax the grip. A stall may abort the goal, so only the result counts.
        result = connection.perform(self._client, goal, _TIMEOUT_S, "gripper", cancel=False).result
        if not (result.stalled or result.reached_goal):
            raise FaultError("The gripper neither reached its goal nor stalled.")
        if result.stalled and self._joint and not connection.node.cell.simulated:
            connection.wait(self._still, _TIMEOUT_S, lambda: "The gripper's fingers do not stop.")
        return result.stalled

    def _still(self) -> bool:
        """With a short stall timeout, a controller reports a stall before the fingers set off."""
        before = self.opening()
        self._connection.pause(_STILL_S)
        return abs(self.opening() - before) < _STILL_M

    def _watch(self) -> None:
        timeout = self._connection.node.cell.gripper_driver.timeout
        if self._connection.silence(self._joint) > timeout:
            raise FaultError(f"The gripper's joint state is stale: none for {timeout:g} s.")


class ParallelActionGripper(CommandActionGripper):
    _ACTION = ParallelGripperCommand

    def __init__(self, connection: Connection) -> None:
        if connection.node.cell.gripper_model.cup:
            raise InputError("The parallel_action driver needs a gripper with fingers, not a cup.")
        super().__init__(connection)

    def _goal(self, position: float, force: float) -> Any:
        command = JointState(name=self._joint, position=[position], effort=[force])
        return ParallelGripperCommand.Goal(command=command)
