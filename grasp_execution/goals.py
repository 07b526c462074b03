"""The gated "move the tool there" interface, for other nodes."""

from math import inf

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped

from grasp_core.errors import GraspError, InputError, UnreachableError
from grasp_execution.connection import Connection
from grasp_execution.motion import Motion
from grasp_ros import names
from grasp_ros.messages import status_message, to_pose


class GoalServer:
    """Each goal is answered under its own header: OK, WARN if it is refused and nothing has
    moved, or ERROR after a fault, which also ends the executor."""

    def __init__(self, connection: Connection, motion: Motion) -> None:
        node = connection.node
        self._connection, self._motion = connection, motion
        self._goal: PoseStamped | None = None
        self._results = node.create_publisher(DiagnosticArray, names.GOAL_RESULT, names.RELIABLE)
        node.create_subscription(PoseStamped, names.GOAL, self._on_goal, names.RELIABLE)

    def serve(self) -> None:
        """Ends only by raising FaultError."""
        while True:
            self._move(self._connection.wait_unwatched(lambda: self._goal, inf, ""))
            self._goal = None

    def _move(self, goal: PoseStamped) -> None:
        base_frame = self._motion.cell.arm_model.base_frame
        try:
            if goal.header.frame_id != base_frame:
                raise InputError(f"A goal must be in {base_frame}, not {goal.header.frame_id!r}.")
            self._motion.move_from_anywhere(to_pose(goal.pose.position, goal.pose.orientation))
        except (InputError, UnreachableError) as error:
            self._answer(goal, DiagnosticStatus.WARN, str(error))
        except GraspError as error:
            self._answer(goal, DiagnosticStatus.ERROR, str(error))
            raise
        else:
            self._answer(goal, DiagnosticStatus.OK, "Arrived.")

    def _on_goal(self, goal: PoseStamped) -> None:
        if self._goal:  # queued, it would move the arm at a time that nobody expects
            self._answer(goal, DiagnosticStatus.WARN, "The arm is busy with another goal.")
        else:
            self._goal = goal

    def _answer(self, goal: PoseStamped, level: bytes, text: str) -> None:
        self._results.publish(status_message(goal.header, "executor", level, text, {}))
