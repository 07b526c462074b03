"""A Yaskawa arm that runs MotoROS2."""

import time
from typing import Any

from action_msgs.msg import GoalStatus
from std_srvs.srv import Trigger

from grasp_core.errors import FaultError
from grasp_core.trajectory import Trajectory
from grasp_execution.arms.base import ReportingArm
from grasp_execution.arms.motoros2_limits import fit
from grasp_execution.arms.trajectory_action import trajectory_goal
from grasp_execution.connection import Connection
from grasp_ros import names, provide_interfaces
from grasp_ros.actions import FollowJointTrajectory

_SERVO_ON_S = 15.0  # a goal, too, waits for the servos when it ends the energy saving mode
_BRAKE_S = 1.0
_READY = 1
_TRUE = 1
_SUBCODES = 100_000
_CODES = {
    100: "it is not ready",
    101: "an alarm is active; clear it on the pendant or with reset_error",
    102: "an error is active; clear it on the pendant or with reset_error",
    103: "an emergency stop is pressed",
    104: "the pendant is in teach mode; turn its key to remote",
    105: "the pendant is not in remote mode; turn its key",
    106: "the servos are off",
    107: "it is on hold",
    108: "the INIT_ROS job is not running",
    109: "the INIT_ROS job is not at its WAIT command",
    111: "a protective stop by the power and force limit",
    112: "a motion error is active; clear it with reset_error",
    113: "another job is running",
    114: "another motion mode is active; call stop_traj_mode",
    115: "the cycle mode is not AUTO",
    116: "a major alarm is active; see the pendant",
    117: "the energy saving mode cannot be left",
    118: "the servos did not come on in time",
    201: "the trajectory has too few points",
    202: "the trajectory has too many points",
    203: "another trajectory is running",
    204: "the trajectory does not start where the arm is",
    205: "a joint is too fast; check the robot file's speeds",
    206: "a joint's name is unknown; match the robot file to motoros2_config.yaml",
    207: "the controller has other joints than the robot file",
    208: "a point's time is invalid",
    209: "trajectory mode is off",
    210: "the points' times do not rise",
    211: "a point lacks a position",
    212: "a point lacks a velocity",
    213: "the trajectory does not end at rest",
    215: "a joint is named twice",
    300: "it was cancelled",
    301: "the arm stopped short of its goal",
    302: "the arm took too long; check the speed override",
    303: "an alarm or error came during the motion; see the pendant",
}


class MotoRos2Arm(ReportingArm):
    """Trajectory mode is started once. No alarm is ever reset from here."""

    def __init__(self, connection: Connection) -> None:
        provide_interfaces("industrial_msgs", "motoros2_interfaces")
        from industrial_msgs.msg import RobotStatus
        from motoros2_interfaces.srv import StartTrajMode

        super().__init__(connection)
        self._in_control = self._moving = self._could_move = False
        self._status: Any = None
        connection.node.create_subscription(
            RobotStatus, "robot_status", self._on_status, names.SENSOR
        )
        action = self._cell.arm_driver.action or self._cell.arm_model.action
        self._client = connection.action_client(FollowJointTrajectory, action)
        self._start_mode = connection.service_client(StartTrajMode, "start_traj_mode")
        self._stop_mode = connection.service_client(Trigger, "stop_traj_mode")
        connection.watchers.append(self._watch)

    def _follow(self, trajectory: Trajectory, timeout: float) -> None:
        if not self._in_control:
            self._take_control()
        goal = trajectory_goal(fit(trajectory, self._start_of(trajectory), self._cell), self._names)
        self._moving, self._could_move = True, False
        try:
            ended = self._connection.perform(
                self._client, goal, timeout, "arm", cancel=True, answer=_SERVO_ON_S
            )
        finally:
            self._moving = False
        code, text = ended.result.error_code, ended.result.error_string
        if code or ended.status != GoalStatus.STATUS_SUCCEEDED:
            cause = _in_words(-code % _SUBCODES, text)
            raise FaultError(f"MotoROS2 aborted the trajectory: {cause}.")

    def _take_control(self) -> None:
        connection = self._connection
        connection.poll()
        answer = self._start_mode.call_async(self._start_mode.srv_type.Request())
        try:
            connection.wait_unwatched(answer.done, _SERVO_ON_S, "start_traj_mode does not answer.")
        finally:
            # A mode that was refused may be someone else's. One not yet answered may still start.
            if not answer.done() or answer.result().result_code.value == _READY:
                connection.cleanup.callback(self._give_up_control)
        if (code := answer.result().result_code.value) != _READY:
            cause = _in_words(code, answer.result().message)
            raise FaultError(f"MotoROS2 cannot start trajectory mode: {cause}.")
        self._in_control = True

    def _give_up_control(self) -> None:
        """The controller refuses for as long as the arm is still braking."""
        deadline = time.monotonic() + _BRAKE_S
        while time.monotonic() < deadline:
            answer = self._stop_mode.call_async(Trigger.Request())
            if not self._connection.settled(answer) or answer.result().success:
                return

    def _on_status(self, status: Any) -> None:
        self._status = status
        self._could_move |= status.motion_possible.val == _TRUE

    def _watch(self) -> None:
        status = self._status
        if not (self._in_control and status):
            return
        if status.e_stopped.val == _TRUE:
            raise FaultError("The arm is in an emergency stop.")
        if status.in_error.val == _TRUE:
            codes = ", ".join(map(str, status.error_codes)) or "no code"
            raise FaultError(f"The arm's controller has an alarm ({codes}). See the pendant.")
        # At rest the energy saving mode makes motion impossible too, until the next goal.
        if self._moving and self._could_move and status.motion_possible.val != _TRUE:
            raise FaultError(
                "The arm cannot move: a protective stop, a hold, or the pendant left remote mode."
            )


def _in_words(code: int, text: str) -> str:
    return f"{_CODES.get(code) or text.strip().rstrip('.') or 'no reason given'} (code {code})"
