"""What the real drivers and robot_state_publisher would publish."""

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from grasp_ros import names
from grasp_ros.camera_driver import CameraPublisher, camera_frames
from grasp_ros.messages import header
from grasp_ros.node import CellNode
from grasp_ros.robot_state import RobotState
from grasp_sim.d435 import DEPTH_FROM_COLOR, INTRINSICS
from grasp_sim.world import World


class Publishers:
    def __init__(self, node: CellNode) -> None:
        cell = node.cell
        self._clock = node.create_publisher(Clock, "clock", names.RELIABLE)
        self._joints = node.create_publisher(JointState, names.JOINT_STATES, names.RELIABLE)
        self._camera = CameraPublisher(node)
        self._robot = RobotState(node, camera_frames(cell.camera, DEPTH_FROM_COLOR))
        self._names = [*cell.arm_model.joint_names, *cell.gripper_model.joint_names[:1]]

    def state(self, world: World, stamp: float) -> None:
        joints = JointState(header=header(stamp), name=self._names)
        joints.position = [*world.joints.tolist(), world.finger_position][: len(self._names)]
        joints.velocity = [*world.joint_speeds.tolist(), world.finger_speed][: len(self._names)]
        self._joints.publish(joints)
        self._clock.publish(Clock(clock=joints.header.stamp))

    def transforms(self, world: World, stamp: float) -> None:
        positions = zip(self._names, [*world.joints, world.finger_position], strict=False)
        self._robot.publish(dict(positions), stamp)

    def images(self, world: World, stamp: float) -> None:
        if self._camera.watched:
            self._camera.publish(*world.capture(), INTRINSICS, stamp)
