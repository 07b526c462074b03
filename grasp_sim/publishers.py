"""What the real drivers and robot_state_publisher would publish."""

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState

from grasp_core.pose import Pose
from grasp_ros import names
from grasp_ros.messages import header, image_message, info_message
from grasp_ros.node import CellNode
from grasp_ros.robot_state import RobotState
from grasp_sim.d435 import COLOR_FROM_OPTICAL, INTRINSICS, LINK_FROM_COLOR
from grasp_sim.world import World


class Publishers:
    def __init__(self, node: CellNode) -> None:
        self._cell = cell = node.cell
        camera = cell.camera
        self._clock = node.create_publisher(Clock, "clock", names.RELIABLE)
        self._joints = node.create_publisher(JointState, names.JOINT_STATES, names.RELIABLE)
        self._color, self._depth = (
            node.create_publisher(Image, node.device(topic), names.IMAGES)
            for topic in (camera.color_topic, camera.depth_topic)
        )
        depth_info = f"{camera.depth_topic.rpartition('/')[0]}/camera_info"
        self._infos = [
            node.create_publisher(CameraInfo, node.device(topic), names.IMAGES)
            for topic in {camera.info_topic, depth_info}
        ]

        camera_frames = [
            (camera.link_frame, "camera_depth_frame", Pose.identity()),
            ("camera_depth_frame", "camera_depth_optical_frame", COLOR_FROM_OPTICAL),
            (camera.link_frame, "camera_color_frame", LINK_FROM_COLOR),
            ("camera_color_frame", camera.optical_frame, COLOR_FROM_OPTICAL),
        ]
        self._robot = RobotState(node, camera_frames)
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
        if not (self._color.get_subscription_count() or self._depth.get_subscription_count()):
            return
        rgb, depth_mm = world.capture()
        at = header(stamp, self._cell.camera.optical_frame)
        for publisher in self._infos:
            publisher.publish(info_message(INTRINSICS, at))
        self._color.publish(image_message(rgb, "rgb8", at))
        self._depth.publish(image_message(depth_mm, "16UC1", at))
