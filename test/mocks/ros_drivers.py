"""The UR ROS 2 driver and ros2_control's gripper controllers."""

import numpy as np
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64

from grasp_ros import provide_interfaces
from grasp_ros.actions import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from grasp_ros.messages import header, to_trajectory

RELIABLE = QoSProfile(depth=10)

_REPORT_PERIOD_S = 0.02


class ActionDevice:
    """One action, and joint states. It has a node of its own, which a dropped link silences."""

    def __init__(self, mock, name, kind, action, qos=RELIABLE):
        self._mock, self._plant, self._kind = mock, mock.plant, kind
        self._node = mock.add_node(name)
        self._goal = self._frozen = None
        self._rejecting, self._linked, self._reported_at = False, True, 0.0
        self._joints = self._node.create_publisher(JointState, "joint_states", qos)
        self._server = ActionServer(
            self._node,
            kind,
            action,
            execute_callback=lambda _: kind.Result(),
            goal_callback=self._on_request,
            handle_accepted_callback=self._on_goal,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def tick(self):
        if self._goal and self._linked:
            self._pursue()
        if self._linked and self._plant.clock >= self._reported_at + _REPORT_PERIOD_S:
            self._reported_at = self._plant.clock
            self._report()

    def close(self):
        self._server.destroy()

    def reject(self):
        self._rejecting = True

    def freeze_joints(self):
        self._frozen = self._joint_state()

    def drop_link(self):
        self._linked = False
        self._mock.spinner.remove_node(self._node)

    def restore_link(self):
        self._linked = True
        self._mock.spinner.add_node(self._node)

    def _report(self):
        self._joints.publish(self._frozen or self._joint_state())

    def _named(self, positions):
        """In alphabetical order, as a broadcaster may give them."""
        names, values = zip(*sorted(positions), strict=True)
        return JointState(header=header(self._mock.now()), name=names, position=values)

    def _on_request(self, request):
        self._plant.commands.append(self.COMMAND)
        accepted = not self._rejecting and self._acceptable(request)
        return GoalResponse.ACCEPT if accepted else GoalResponse.REJECT

    def _finish(self, ending, **fields):
        """rclpy takes a goal's result only from an execute callback."""

        def report(handle):
            getattr(handle, ending)()
            return self._kind.Result(**fields)

        goal, self._goal = self._goal, None
        goal.execute(report)


class ActionArm(ActionDevice):
    COMMAND = "move"
    CANCELLED = 0
    DISCONNECTED = (-1, "Current goal cancelled during deactivate transition.")

    def __init__(self, mock, name, qos=RELIABLE):
        action = mock.cell.arm_driver.action or mock.cell.arm_model.action
        super().__init__(mock, name, FollowJointTrajectory, action, qos)
        self._names = mock.cell.arm_model.joint_names

    def drop_link(self):
        """A UR's program ends without its driver, and MotoROS2 has stop_motion_on_disconnect."""
        super().drop_link()
        self._plant.halt("controller")

    def restore_link(self):
        super().restore_link()
        self._abort(*self.DISCONNECTED)

    def _joint_state(self):
        return self._named(zip(self._names, self._plant.world.joints.tolist(), strict=True))

    def _on_goal(self, goal):
        self._goal = goal
        self._plant.follow(to_trajectory(goal.request.trajectory, self._names, self._plant.target))

    def _pursue(self):
        if self._goal.is_cancel_requested:
            self._plant.halt("executor")
            self._finish("canceled", error_code=self.CANCELLED)
        elif not self._plant.following:
            self._finish("succeed")

    def _abort(self, code, text):
        self._plant.halt("controller")
        if self._goal:
            self._finish("abort", error_code=code, error_string=text)


class UrDriver(ActionArm):
    def __init__(self, mock):
        super().__init__(mock, "ur_driver")
        topic = "speed_scaling_state_broadcaster/speed_scaling"
        self._scaling = self._node.create_publisher(Float64, topic, RELIABLE)
        self._io = None
        if mock.cell.gripper_driver.type == "ur_driver_io":
            provide_interfaces("ur_msgs")
            from ur_msgs.msg import IOStates
            from ur_msgs.srv import SetIO

            prefix = "io_and_status_controller"
            self._io = self._node.create_publisher(IOStates, f"{prefix}/io_states", RELIABLE)
            self._node.create_service(SetIO, f"{prefix}/set_io", self._on_set_io)

    def protective_stop(self):
        """The scaled controller keeps its goal, and waits for the scaling to rise again."""
        self._plant.set_slider(0.0)

    def reset_safety(self):
        self._plant.set_slider(1.0)

    def abort(self):
        self._abort(-4, "Aborted due to path tolerance violation")

    def _acceptable(self, request):
        trajectory = request.trajectory
        at_rest = np.abs(trajectory.points[-1].velocities).max() < np.finfo(np.float32).eps
        return at_rest and sorted(trajectory.joint_names) == sorted(self._names)

    def _report(self):
        super()._report()
        self._scaling.publish(Float64(data=100.0 * self._plant.slider))
        if self._io:
            from ur_msgs.msg import Digital

            high = self._mock.wiring.inputs
            inputs = [Digital(pin=pin, state=pin in high) for pin in range(18)]
            self._io.publish(self._io.msg_type(digital_in_states=inputs))

    def _on_set_io(self, request, response):
        if request.fun == 1 and 0 <= request.pin <= 17:
            self._mock.wiring.write(request.pin, request.state)
            response.success = not self._mock.wiring.broken
        return response


class GripperController(ActionDevice):
    """A stall aborts a GripperCommand goal, as by default. The parallel one allows stalling, with
    a timeout so short that it reports a stall before the fingers have set off."""

    COMMAND = "gripper"

    def __init__(self, mock):
        self._model, settings = mock.cell.gripper_model, mock.cell.gripper_driver
        self._parallel = settings.type == "parallel_action"
        kind = ParallelGripperCommand if self._parallel else GripperCommand
        super().__init__(mock, "gripper_controller", kind, settings.action or self._model.action)

    def fail(self):
        """A hardware error takes the gripper's joint out of the joint states."""
        self.freeze_joints()
        self.reject()

    def _joint_state(self):
        return self._named([(self._model.joint_names[0], self._plant.world.finger_position)])

    def _acceptable(self, request):
        return not self._parallel or len(request.command.position) == 1

    def _on_goal(self, goal):
        self._goal, self._position = goal, float(np.ravel(goal.request.command.position)[0])
        self._plant.grip(self._position)

    def _pursue(self):
        reached = abs(self._plant.world.finger_position - self._position) < 0.01
        if self._goal.is_cancel_requested:
            self._plant.grip(self._plant.world.finger_position)
            self._finish("canceled")
        elif reached or self._plant.fingers_still or self._parallel:
            ending = "succeed" if reached or self._parallel else "abort"
            self._finish(ending, reached_goal=reached, stalled=not reached)
