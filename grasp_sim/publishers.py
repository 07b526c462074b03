"""What the real drivers and robot_state_publisher would publish."""

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import String

from grasp_core.links import as_pose
from grasp_core.pose import Pose
from grasp_core.urdf import mounted_links, robot_description
from grasp_ros import names
from grasp_ros.messages import header, image_message, info_message
from grasp_ros.node import CellNode
from grasp_ros.tf import DYNAMIC, TFMessage, tf_message
from grasp_sim.d435 import COLOR_FROM_OPTICAL, INTRINSICS, LINK_FROM_COLOR
from grasp_sim.world import World


class Publishers:
    def __init__(self, node: CellNode) -> None:
        self._cell = cell = node.cell
        camera = cell.camera
        self._links = mounted_links(cell)[1:]
        self._clock = node.create_publisher(Clock, "clock", names.RELIABLE)
        self._joints = node.create_publisher(JointState, names.JOINT_STATES, names.RELIABLE)
        self._tf = node.create_publisher(TFMessage, "tf", DYNAMIC)
        self._color, self._depth = (
            node.create_publisher(Image, node.device(topic), names.IMAGES)
            for topic in (camera.color_topic, camera.depth_topic)
        )
        depth_info = f"{camera.depth_topic.rpartition('/')[0]}/camera_info"
        self._infos = [
            node.create_publisher(CameraInfo, node.device(topic), names.IMAGES)
            for topic in {camera.info_topic, depth_info}
        ]

        description = node.create_publisher(String, "robot_description", names.LATCHED)
        description.publish(String(data=robot_description(cell)))
        fixed = [
            *((link.parent, link.name, link.pose) for link in self._links if not link.joint),
            (camera.link_frame, "camera_depth_frame", Pose.identity()),
            ("camera_depth_frame", "camera_depth_optical_frame", COLOR_FROM_OPTICAL),
            (camera.link_frame, "camera_color_frame", LINK_FROM_COLOR),
            ("camera_color_frame", camera.optical_frame, COLOR_FROM_OPTICAL),
        ]
        node.create_publisher(TFMessage, "tf_static", names.LATCHED).publish(tf_message(0, fixed))

    def state(self, world: World, stamp: float) -> None:
        joints = JointState(header=header(stamp))
        joints.name = [*self._cell.arm_model.joint_names, self._cell.gripper_model.joint_names[0]]
        joints.position = [*world.joints.tolist(), world.finger_position]
        joints.velocity = [*world.joint_speeds.tolist(), world.finger_speed]
        self._joints.publish(joints)
        self._clock.publish(Clock(clock=joints.header.stamp))

    def transforms(self, world: World, stamp: float) -> None:
        positions = dict(zip(self._cell.arm_model.joint_names, world.joints, strict=True))
        positions |= dict.fromkeys(self._cell.gripper_model.joint_names, world.finger_position)
        moving = [
            (link.parent, link.name, as_pose(link.parent_from_link(positions)))
            for link in self._links
            if link.joint
        ]
        self._tf.publish(tf_message(stamp, moving))

    def images(self, world: World, stamp: float) -> None:
        if not (self._color.get_subscription_count() or self._depth.get_subscription_count()):
            return
        rgb, depth_mm = world.capture()
        at = header(stamp, self._cell.camera.optical_frame)
        for publisher in self._infos:
            publisher.publish(info_message(INTRINSICS, at))
        self._color.publish(image_message(rgb, "rgb8", at))
        self._depth.publish(image_message(depth_mm, "16UC1", at))
