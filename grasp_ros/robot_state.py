"""A robot's description and transforms, as robot_state_publisher would give them."""

from collections.abc import Iterable, Mapping

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from grasp_core.image_messages import seconds
from grasp_core.links import as_pose
from grasp_core.pose import Pose
from grasp_core.urdf import mounted_links, robot_description
from grasp_ros import names
from grasp_ros.node import CellNode, run_node
from grasp_ros.tf import DYNAMIC, TFMessage, tf_message

_PERIOD_S = 0.02  # drivers report at up to 500 Hz, which would swamp every Python listener


class RobotState:
    def __init__(self, node: CellNode, more_fixed: Iterable[tuple[str, str, Pose]] = ()) -> None:
        self._finger_joints = node.cell.gripper_model.joint_names
        links = mounted_links(node.cell)[1:]
        self._moving = [link for link in links if link.joint]
        self._tf = node.create_publisher(TFMessage, "tf", DYNAMIC)
        description = node.create_publisher(String, "robot_description", names.LATCHED)
        description.publish(String(data=robot_description(node.cell)))
        fixed = [(link.parent, link.name, link.pose) for link in links if not link.joint]
        static = node.create_publisher(TFMessage, "tf_static", names.LATCHED)
        static.publish(tf_message(0, [*fixed, *more_fixed]))

    def publish(self, positions: Mapping[str, float], stamp: float) -> None:
        """The transforms across the joints in `positions`. The fingers follow their first joint."""
        if self._finger_joints and self._finger_joints[0] in positions:
            positions = {
                **positions,
                **dict.fromkeys(self._finger_joints, positions[self._finger_joints[0]]),
            }
        edges = [
            (link.parent, link.name, as_pose(link.parent_from_link(positions)))
            for link in self._moving
            if link.joint and link.joint.name in positions
        ]
        self._tf.publish(tf_message(stamp, edges))


class RobotStateNode(CellNode):
    """For a real cell whose drivers publish joint states but no TF."""

    def __init__(self) -> None:
        super().__init__("robot_state")
        self._state = RobotState(self)
        self._published: dict[tuple[str, ...], float] = {}
        self.create_subscription(JointState, names.JOINT_STATES, self._on_joints, names.SENSOR)

    def _on_joints(self, message: JointState) -> None:
        source, stamp = tuple(message.name), seconds(message.header.stamp)
        if abs(stamp - self._published.get(source, -1.0)) >= _PERIOD_S:
            self._published[source] = stamp
            self._state.publish(dict(zip(message.name, message.position, strict=False)), stamp)


def main() -> None:
    run_node(RobotStateNode)


if __name__ == "__main__":
    main()
