"""Any arm behind a FollowJointTrajectory action."""

import numpy as np
from action_msgs.msg import GoalStatus

from grasp_core.errors import ArmBlockedError, FaultError
from grasp_core.pose import Array
from grasp_core.trajectory import Trajectory
from grasp_execution.connection import Connection
from grasp_execution.gate import START_TOLERANCE_RAD
from grasp_ros.actions import FollowJointTrajectory
from grasp_ros.messages import trajectory_message

_SLOWDOWN = 10  # a pendant's speed slider may stretch a trajectory this much
_GRACE_S = 2.0


class TrajectoryActionArm:
    def __init__(self, connection: Connection) -> None:
        robot = connection.node.cell.arm_model
        self._connection = connection
        self._names = robot.joint_names
        self._client = connection.action_client(FollowJointTrajectory, robot.action)

    def joints(self) -> Array:
        return self._connection.positions(self._names)

    def execute(self, trajectory: Trajectory) -> None:
        goal = FollowJointTrajectory.Goal(trajectory=trajectory_message(trajectory, self._names))
        timeout = _SLOWDOWN * trajectory.duration + _GRACE_S
        ended = self._connection.perform(self._client, goal, timeout, "arm", cancel=True)
        code, text = ended.result.error_code, ended.result.error_string
        if code == FollowJointTrajectory.Result.PATH_TOLERANCE_VIOLATED:
            raise ArmBlockedError(text or "The arm left its path.")
        if code or ended.status != GoalStatus.STATUS_SUCCEEDED:
            raise FaultError(f"The arm gave up its trajectory (code {code}). {text}".strip())
        self._connection.wait(
            lambda: np.abs(self.joints() - trajectory.end).max() < START_TOLERANCE_RAD,
            _GRACE_S,
            lambda: "The arm's driver reported success, but the arm is not at its goal.",
        )
