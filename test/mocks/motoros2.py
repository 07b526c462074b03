"""A Yaskawa controller that runs MotoROS2."""

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from std_srvs.srv import Trigger

from grasp_core.trajectory import Trajectory
from grasp_ros import provide_interfaces
from mocks.ros_drivers import ActionArm

_READY, _ALARM, _EMERGENCY_STOP, _POWER_AND_FORCE_LIMIT = 1, 101, 103, 111
_START_TOLERANCE_RAD = 2e-4  # about 30 encoder pulses
_GENERAL_OUTPUTS = range(10010, 15128)


class MotoRos2(ActionArm):
    CANCELLED = -500300
    DISCONNECTED = (-500301, "")

    def __init__(self, mock):
        provide_interfaces("industrial_msgs", "motoros2_interfaces")
        from industrial_msgs.msg import RobotStatus
        from motoros2_interfaces.srv import ReadSingleIO, StartTrajMode, WriteSingleIO

        super().__init__(mock, "motoros2", qos_profile_sensor_data)
        node = self._node
        self.trajectory_mode, self._readiness, self._refusal = False, _READY, 0
        self._status = node.create_publisher(RobotStatus, "robot_status", qos_profile_sensor_data)
        node.create_service(StartTrajMode, "start_traj_mode", self._on_start)
        node.create_service(Trigger, "stop_traj_mode", self._on_stop)
        node.create_service(WriteSingleIO, "write_single_io", self._on_write)
        node.create_service(ReadSingleIO, "read_single_io", self._on_read)

    def set_readiness(self, code):
        self._readiness = code

    def protective_stop(self):
        self._stand(_POWER_AND_FORCE_LIMIT)

    def emergency_stop(self):
        self._stand(_EMERGENCY_STOP)

    def reset_safety(self):
        self._readiness = _READY

    def abort(self):
        self._readiness = _ALARM
        self._abort(-100303, "")

    def reject(self):
        self._refusal = 205

    def _stand(self, code):
        """The goal stays open, so only robot_status tells."""
        self._readiness = code
        self._plant.halt("controller")

    def _pursue(self):
        if self._readiness == _READY or self._goal.is_cancel_requested:
            super()._pursue()

    def _acceptable(self, request):
        return True  # a bad goal is accepted, then aborted

    def _on_goal(self, goal):
        self._goal, message = goal, goal.request.trajectory
        times = np.array([_milliseconds(point.time_from_start) for point in message.points])
        if subcode := self._refusal or self._broken_rule(message, times):
            self._finish("abort", error_code=-100000 - subcode)
            return
        order = [message.joint_names.index(name) for name in self._names]
        rows = np.array([(point.positions, point.velocities) for point in message.points])
        self._plant.follow(Trajectory(times / 1000, rows[:, 0, order], rows[:, 1, order]))

    def _broken_rule(self, message, times):
        points = message.points
        if len(points) > 200:
            return 202
        if self._readiness != _READY:
            return self._readiness
        if not self.trajectory_mode:
            return 209
        if list(message.joint_names) != self._names:
            return 206
        rules = {
            201: len(points) < 2,
            203: self._plant.following,
            210: (np.diff(times) <= 0).any(),
            213: np.abs(points[-1].velocities).max() > 1e-6,
            204: np.abs(points[0].positions - self._plant.world.joints).max()
            > _START_TOLERANCE_RAD,
            205: (np.abs([p.velocities for p in points]) > self._plant.cell.arm_model.speeds).any(),
        }
        return next((code for code, broken in rules.items() if broken), 0)

    def _report(self):
        super()._report()
        status = self._status.msg_type()
        status.e_stopped.val = int(self._readiness == _EMERGENCY_STOP)
        status.in_error.val = int(self._readiness == _ALARM)
        status.error_codes = [4315] * status.in_error.val
        status.motion_possible.val = int(self.trajectory_mode and self._readiness == _READY)
        self._status.publish(status)

    def _on_start(self, _, response):
        self._plant.commands.append("take control")
        self.trajectory_mode = self._readiness == _READY
        response.result_code.value = self._readiness
        return response

    def _on_stop(self, _, response):
        response.success = not self._plant.following
        self.trajectory_mode &= not response.success
        return response

    def _on_write(self, request, response):
        if request.address in _GENERAL_OUTPUTS:
            self._mock.wiring.write(request.address, request.value)
            response.result_code = 1005 if self._mock.wiring.broken else 0
        else:
            response.result_code = 1002
        response.success = response.result_code == 0
        return response

    def _on_read(self, request, response):
        response.value, response.success = int(request.address in self._mock.wiring.inputs), True
        return response


def _milliseconds(duration):
    """The controller drops what is finer."""
    return duration.sec * 1000 + duration.nanosec // 10**6
