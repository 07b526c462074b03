"""Publishes the joints of a device that has no ROS driver of its own."""

from collections.abc import Callable, Sequence
from threading import Event, Thread

from sensor_msgs.msg import JointState

from grasp_execution.connection import Connection
from grasp_ros import names
from grasp_ros.messages import header


def report_joints(
    connection: Connection,
    joints: list[str],
    read: Callable[[], Sequence[float] | None],
    period: float,
) -> None:
    """Calls `read` from a thread until the run ends. It gives None unless the reading is new."""
    node, ended = connection.node, Event()
    # Reliable, as a listener may ask for that.
    publisher = node.create_publisher(JointState, names.JOINT_STATES, names.RELIABLE)

    def report() -> None:
        while not ended.wait(period):
            if (positions := read()) is not None:
                at = header(node.now())
                publisher.publish(JointState(header=at, name=joints, position=list(positions)))

    thread = Thread(target=report, daemon=True)
    thread.start()
    connection.cleanup.callback(thread.join)
    connection.cleanup.callback(ended.set)
