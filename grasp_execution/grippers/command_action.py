"""Any gripper behind a GripperCommand action."""

from grasp_core.errors import FaultError
from grasp_execution.connection import Connection
from grasp_ros.actions import GripperCommand

_TIMEOUT_S = 5.0


class CommandActionGripper:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._model = connection.node.cell.gripper_model
        self._client = connection.action_client(GripperCommand, self._model.action)

    def opening(self) -> float:
        if self._model.cup:
            return 0.0
        return self._model.opening_at(self._connection.positions(self._model.joint_names[:1])[0])

    def open(self, opening: float) -> None:
        self._command(self._model.position_at(opening))

    def close(self) -> None:
        self._command(self._model.closed)

    def holding(self) -> bool:
        if self._model.cup:  # it has no joint to report on; it "stalls" when it has a seal
            return self._command(self._model.closed)
        return self._model.holds_at(self.opening())

    def _command(self, position: float) -> bool:
        """Returns whether it stalled."""
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = float(position), float(self._model.force)
        # Cancelling could relax the grip. A stall may abort the goal, so only the result counts.
        ended = self._connection.perform(self._client, goal, _TIMEOUT_S, "gripper", cancel=False)
        if not (ended.result.stalled or ended.result.reached_goal):
            raise FaultError("The gripper neither reached its goal nor stalled.")
        return ended.result.stalled
