"""The example against a running simulated cell, which also holds the stack's TF up to tf2's."""

import signal
import sys
from pathlib import Path

import numpy as np
import pytest

for library in ("cv_bridge", "message_filters", "tf2_ros", "tf_transformations"):
    pytest.importorskip(library, reason=f"the example needs {library}, which comes with ROS 2")

import rclpy  # noqa: E402
from cv_bridge import CvBridge  # noqa: E402
from geometry_msgs.msg import PoseStamped  # noqa: E402
from processes import background, until  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402
from sensor_msgs.msg import Image  # noqa: E402

from grasp_bringup.graph import Graph  # noqa: E402
from grasp_bringup.processes import Processes  # noqa: E402
from grasp_core.cell import load_cell  # noqa: E402
from grasp_ros import messages, names  # noqa: E402
from grasp_sim.d435 import INTRINSICS  # noqa: E402

EXAMPLE = Path(__file__).parents[2] / "examples/best_grasp.py"
TOPICS = {
    names.CAMERA_GRASPS: messages.Detection3DArray,
    "best_grasp/pose": PoseStamped,
    "best_grasp/image": Image,
}


def one_of_each(namespace, alive):
    """A message from each of the topics, all about the same image."""
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("listener", namespace=namespace, context=context)
    executor, heard = SingleThreadedExecutor(context=context), {}
    executor.add_node(node)
    for topic, kind in TOPICS.items():

        def keep(message, topic=topic):
            heard.setdefault(messages.seconds(message.header.stamp), {})[topic] = message

        node.create_subscription(kind, topic, lambda message, keep=keep: keep(message), 10)

    def complete():
        alive()
        for _ in range(20):
            executor.spin_once(0.001)
        return next((each for each in heard.values() if len(each) == len(TOPICS)), None)

    try:
        found = until(complete)
    finally:
        context.shutdown()
    return [found[topic] for topic in TOPICS]


@pytest.mark.parametrize("mount", ["wrist", "fixed"])
def test_the_example_finds_the_detectors_best_grasp_again_and_draws_it(mount, tmp_path):
    graph = Graph(load_cell(mount=mount), None, {"mount": mount})
    with (
        Processes(graph.perception(), graph.environment, tmp_path) as cell,
        background("--ros-args", *graph.placement(), command=(sys.executable, EXAMPLE)) as example,
    ):

        def alive():
            cell.finished()
            assert example.poll() is None, example.stderr.read()

        grasps, pose, image = one_of_each(graph.namespace, alive)
        example.send_signal(signal.SIGINT)
        assert example.wait(30) == 0, example.stderr.read()

    # The stack lifted the grasp to the base frame, and tf2 has brought it back.
    best = messages.to_grasps(grasps)[0]
    back = messages.to_pose(pose.pose.position, pose.pose.orientation)
    assert pose.header.frame_id == grasps.header.frame_id
    assert back.as_matrix() == pytest.approx(best.pose.as_matrix(), abs=1e-6)

    rows, columns = np.nonzero((CvBridge().imgmsg_to_cv2(image) == (0, 255, 0)).all(axis=2))
    u, v, depth = INTRINSICS.matrix @ best.pose.position
    assert (columns.mean(), rows.mean()) == pytest.approx((u / depth, v / depth), abs=3)
