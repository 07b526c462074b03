"""Any arm behind a FollowJointTrajectory action, such as the UR ROS 2 driver's."""

from action_msgs.msg import GoalStatus
from std_msgs.msg import Float64

from grasp_core.errors import ArmBlockedError, FaultError
from grasp_core.trajectory import Trajectory
from grasp_execution.arms.base import ReportingArm
from grasp_execution.connection import Connection
from grasp_ros import names
from grasp_ros.actions import FollowJointTrajectory
from grasp_ros.messages import trajectory_message

_PATH_TOLERANCE_VIOLATED = -4
_CODES = {
    -1: "invalid goal",
    -2: "wrong joint names",
    -3: "the goal came too late",
    -5: "it did not end at its goal in time",
}


def trajectory_goal(trajectory: Trajectory, joints: list[str]) -> FollowJointTrajectory.Goal:
    message = trajectory_message(trajectory, joints)
    # Controllers refuse a final speed that the gate would still count as rest.
    message.points[-1].velocities = [0.0] * len(joints)
    return FollowJointTrajectory.Goal(trajectory=message)


class TrajectoryActionArm(ReportingArm):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        node, settings = connection.node, self._cell.arm_driver
        self._halted = self._moving = False
        if settings.speed_scaling_topic:
            topic = node.device(settings.speed_scaling_topic)
            node.create_subscription(Float64, topic, self._on_scaling, names.SENSOR)
        connection.watchers.append(self._watch)
        action = settings.action or self._cell.arm_model.action
        self._client = connection.action_client(FollowJointTrajectory, action)

    def _follow(self, trajectory: Trajectory, timeout: float) -> None:
        goal = trajectory_goal(trajectory, self._names)
        self._moving = True
        try:
            ended = self._connection.perform(self._client, goal, timeout, "arm", cancel=True)
        finally:
            self._moving = False
        code, text = ended.result.error_code, ended.result.error_string
        if code == _PATH_TOLERANCE_VIOLATED:
            raise ArmBlockedError(text or "The arm left its path.")
        if code or ended.status != GoalStatus.STATUS_SUCCEEDED:
            cause = _CODES.get(code, f"code {code}") if code else "cancelled or replaced"
            raise FaultError(f"The arm aborted its trajectory ({cause}). {text}".strip())

    def _on_scaling(self, percent: Float64) -> None:
        self._halted = percent.data == 0

    def _watch(self) -> None:
        """A UR's scaled controller keeps its goal through a stop, and would go on afterwards."""
        if self._moving and self._halted:
            raise FaultError(
                "The arm's speed scaling is zero: a protective stop or a safeguard stop, or its "
                "program is not playing."
            )
