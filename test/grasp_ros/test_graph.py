"""The running cell, as a node of a user's own sees it: its topics, TF and calibration services."""

import json
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseArray, PoseStamped
from processes import until
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from ruamel.yaml import YAML
from sensor_msgs.msg import Image
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from calibration.saved import load_calibration
from grasp_bringup.calibrating import while_calibrating
from grasp_bringup.graph import Graph
from grasp_bringup.processes import Processes
from grasp_core import Pose
from grasp_core.cell import load_cell
from grasp_core.files import config_dir
from grasp_execution.plan_display import PlanDisplay
from grasp_ros import messages, names
from grasp_ros.tf import MissingTransformError, TFMessage, TransformBuffer, tf_message
from grasp_sim.world import World

# What each of RViz's displays subscribes to, and its words for QoS policies.
RVIZ_TYPES = {
    "DepthCloud": "sensor_msgs/msg/Image",
    "Image": "sensor_msgs/msg/Image",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
    "PoseArray": "geometry_msgs/msg/PoseArray",
    "RobotModel": "std_msgs/msg/String",
    "TF": None,
}
RVIZ_POLICIES = {
    "Reliable": ReliabilityPolicy.RELIABLE,
    "Best Effort": ReliabilityPolicy.BEST_EFFORT,
    "Volatile": DurabilityPolicy.VOLATILE,
    "Transient Local": DurabilityPolicy.TRANSIENT_LOCAL,
}


class User:
    def __init__(self, namespace, alive):
        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("user", namespace=namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.transforms, self.alive = TransformBuffer(self.node), alive

    def wait(self, condition):
        def spun():
            self.alive()
            for _ in range(50):
                self.executor.spin_once(0.001)
            return condition()

        return until(spun, 240)

    def listen(self, kind, topic, qos=names.RELIABLE):
        heard = []
        self.node.create_subscription(kind, topic, lambda message: heard.append(message), qos)
        return heard

    def publishers(self, topic):
        name = self.node.resolve_topic_name(topic)
        return self.wait(lambda: self.node.get_publishers_info_by_topic(name))

    def start(self, service):
        client = self.node.create_client(Trigger, f"hand_eye/{service}")
        self.wait(client.service_is_ready)
        return client.call_async(Trigger.Request())

    def call(self, service):
        answer = self.start(service)
        self.wait(answer.done)
        return answer.result()

    def lookup(self, target, source, stamp=0):
        def found():
            try:
                return self.transforms.lookup(target, source, stamp)
            except MissingTransformError:
                return None

        return self.wait(found)


@contextmanager
def running(folder, calibrating=False, **overrides):
    overrides["planner"] = "embedded"
    if calibrating:
        overrides |= while_calibrating(load_cell(**overrides), moving=True)
    graph = Graph(load_cell(**overrides), None, overrides)
    nodes = graph.calibration(folder) if calibrating else graph.perception()
    with Processes(nodes, graph.environment, folder / "nodes") as processes:
        user = User(graph.namespace, processes.finished)
        try:
            yield user
        finally:
            user.context.try_shutdown()


def test_transforms_are_interpolated_and_never_extrapolated():
    user = User("/tf_test", lambda: None)
    publisher = user.node.create_publisher(TFMessage, "tf", 10)
    user.wait(publisher.get_subscription_count)
    for stamp, x in ((1.0, 0.0), (1.2, 0.4), (3.0, 0.0)):
        edges = [
            ("a", "b", Pose.from_rpy((x, 0, 0), (0, 0, x))),
            ("a", "c", Pose.from_rpy((0, 1, 0))),
        ]
        publisher.publish(tf_message(stamp, edges))
    user.lookup("a", "b", 3.0)
    expected = Pose.from_rpy((0.1, -1, 0), (0, 0, 0.1)).as_matrix()
    assert user.lookup("c", "b", 1.05).as_matrix() == pytest.approx(expected, abs=1e-9)
    for source, stamp in (("b", 0.9), ("b", 2.0), ("b", 3.1), ("d", 1.0)):
        with pytest.raises(MissingTransformError):
            user.transforms.lookup("a", source, stamp)
    user.context.try_shutdown()


def rviz_inputs(display):
    """(topic, type, QoS in RViz's words) for each topic that a display's settings name."""
    kind = RVIZ_TYPES[display["Class"].removeprefix("rviz_default_plugins/")]
    topics = [value for key, value in display.items() if key.endswith("Topic")]
    assert bool(topics) == bool(kind), display["Name"]
    if not display["Class"].endswith("/DepthCloud"):
        return [(topic["Value"], kind, topic) for topic in topics]
    # Its topics are bare names that share one QoS, and it finds the intrinsics by itself.
    qos = {
        "Reliability Policy": display["Reliability Policy"],
        "Durability Policy": "Volatile",
        "Depth": display["Queue Size"],
    }
    info = f"{display['Depth Map Topic'].rpartition('/')[0]}/camera_info"
    return [*((topic, kind, qos) for topic in topics), (info, "sensor_msgs/msg/CameraInfo", None)]


def test_the_topics_carry_base_frame_grasps_and_feed_every_rviz_display(tmp_path):
    config = YAML(typ="safe").load(config_dir() / "rviz/grasp.rviz")["Visualization Manager"]
    inputs = [each for display in config["Displays"] for each in rviz_inputs(display)]
    with running(tmp_path) as user:
        static = user.listen(
            TFMessage,
            "tf_static",
            rclpy.qos.QoSProfile(depth=10, durability=names.LATCHED.durability),
        )
        depth = user.listen(Image, "camera/camera/aligned_depth_to_color/image_raw")
        description = user.listen(String, "robot_description", names.LATCHED)
        grasps = user.listen(messages.Detection3DArray, "hand_eye/grasps")
        poses, markers = (
            user.listen(PoseArray, "hand_eye/poses"),
            user.listen(MarkerArray, "hand_eye/markers"),
        )
        user.wait(
            lambda: depth and description and grasps and poses and markers and len(static) >= 2
        )
        # No executor runs here, so the user's node holds its publisher.
        PlanDisplay(SimpleNamespace(cell=load_cell(), create_publisher=user.node.create_publisher))
        publishers = {topic: user.publishers(topic) for topic, _, _ in inputs}

    assert (depth[0].encoding, depth[0].width, depth[0].header.frame_id) == (
        "16UC1",
        640,
        "camera_color_optical_frame",
    )
    parents = [
        (each.child_frame_id, each.header.frame_id)
        for message in static
        for each in message.transforms
    ]
    assert len(dict(parents)) == len(parents) and ("camera_link", "tool0") in parents
    assert grasps[0].header.frame_id == poses[0].header.frame_id == "base_link"
    centres = np.array([body.center for body in World(load_cell(), 0).bodies])
    assert (
        np.linalg.norm(centres - messages.to_grasps(grasps[0])[0].pose.position, axis=1).min()
        < 0.06
    )
    first, *shown = markers[0].markers
    assert first.action == Marker.DELETEALL
    assert {each.ns for each in shown} == {
        "workspace",
        "fixtures",
        *(f"grasp {k}" for k in range(1, 6)),
    }

    assert config["Global Options"]["Fixed Frame"] == poses[0].header.frame_id
    for topic, kind, qos in inputs:
        for publisher in publishers[topic]:
            assert publisher.topic_type == kind, topic
            if qos is None:  # fixed at best effort and volatile, which suits any publisher
                continue
            # Equal, because a weaker reader connects but loses images, or what was latched.
            offered = publisher.qos_profile
            assert RVIZ_POLICIES[qos["Reliability Policy"]] is offered.reliability, topic
            assert RVIZ_POLICIES[qos["Durability Policy"]] is offered.durability, topic
            assert qos["Depth"] >= 1, topic


def test_dope_publishes_each_pipes_pose_in_the_optical_frame(tmp_path):
    keys = {"detector": "dope", "objects": "pipes", "layout": "scatter", "n": 2}
    with running(tmp_path, **keys) as user:
        heard = user.listen(messages.Detection3DArray, "detector/objects")
        found = user.wait(lambda: heard)[0]
    cell = load_cell(**keys)
    base_from_camera = (
        cell.views[0].pose @ cell.flange_from_tool.inverse() @ cell.parent_from_camera
    )
    bodies = {body.item.name: body for body in World(cell, 0).bodies}
    assert found.header.frame_id == "camera_color_optical_frame"
    for each in found.detections:
        body, box = bodies.pop(each.results[0].hypothesis.class_id), each.bbox
        pose = base_from_camera @ messages.to_pose(box.center.position, box.center.orientation)
        assert pose.position == pytest.approx(body.pose.position, abs=0.005)
        assert box.size.z == pytest.approx(np.ptp(body.item.skin.vertices[:, 2]))
    assert not bodies


def test_one_call_calibrates_a_wrist_camera_and_updates_tf(tmp_path, grasp):
    truth = load_cell().parent_from_camera

    def error():
        pose = user.lookup("tool0", "camera_color_optical_frame")
        return np.linalg.norm(pose.position - truth.position), np.degrees(pose.angle_to(truth))

    with running(tmp_path, calibrating=True) as user:
        assert error() == pytest.approx((0.03, 5))
        user.wait(
            lambda: user.node.count_publishers(user.node.resolve_topic_name(names.GOAL_RESULT))
        )
        assert not user.call("check").success
        calibrating = user.start("calibrate")
        user.wait(lambda: (tmp_path / "samples-2").exists())
        assert "still running" in user.call("capture").message
        user.wait(calibrating.done)
        assert calibrating.result().success, calibrating.result().message
        user.wait(lambda: error()[0] < 0.001 and error()[1] < 0.1)
        assert user.call("check").success
        assert "no samples" in user.call("solve").message

    options = ["--mount", "wrist", "--board", load_cell().board, "--out", "again.yaml", "--json"]
    recorded = grasp("calibrate", "samples-2", *options)
    assert json.loads(recorded.stdout)["position"] == pytest.approx(
        load_calibration(tmp_path / "calibration.yaml").position, abs=1e-5
    )


def test_by_hand_a_refusal_keeps_the_samples_and_the_old_calibration(tmp_path):
    with running(tmp_path, calibrating=True, board="chessboard:8x6:0.03") as user:
        before = user.lookup("tool0", "camera_link").as_matrix()
        assert "no samples" in user.call("undo").message
        assert [user.call("capture").success for _ in range(3)] == [True] * 3
        assert "2 samples are left" in user.call("undo").message
        assert "too few views" in user.call("solve").message
        assert not user.call("save").success
        assert user.lookup("tool0", "camera_link").as_matrix() == pytest.approx(before)
    assert len(list((tmp_path / "samples-1").glob("0*.png"))) == 2
    assert not (tmp_path / "calibration.yaml").exists()


def test_goals_pass_the_gate_and_no_sample_is_taken_while_moving(tmp_path):
    crawl = {"tool": 0.01, "approach": 0.01}
    with running(tmp_path, calibrating=True, real_time=True, speed=crawl) as user:
        goals = user.node.create_publisher(PoseStamped, names.GOAL, 10)
        results = user.listen(messages.DiagnosticArray, names.GOAL_RESULT)
        user.wait(
            lambda: (
                goals.get_subscription_count()
                and user.node.count_publishers(user.node.resolve_topic_name(names.GOAL_RESULT))
            )
        )
        view = load_cell().views[0].pose

        def send(pose, frame="base_link"):
            goals.publish(
                PoseStamped(header=messages.header(0, frame), pose=messages.pose_message(pose))
            )

        for pose, frame, cause in (
            (view.advanced(0.45), "base_link", "collide"),
            (view, "map", "must be in base_link"),
        ):
            results.clear()
            send(pose, frame)
            assert cause in user.wait(lambda: results)[0].status[0].message
        send(view.advanced(0.25))
        user.wait(lambda: "the arm is moving" in user.call("capture").message)


def test_one_command_calibrates_a_fixed_camera_and_a_trial_then_succeeds(grasp):
    done = grasp("calibrate", "--live", "--mount", "fixed", "--out", "eye.yaml", "--json")
    assert done.returncode == 0, done.stderr
    truth = load_cell(mount="fixed").parent_from_camera
    report = json.loads(done.stdout)
    found = Pose.from_quaternion(report["position"], report["quaternion"])
    assert np.linalg.norm(found.position - truth.position) < 0.001
    assert np.degrees(found.angle_to(truth)) < 0.1

    bench = [
        "bench",
        "clutter",
        "--planner",
        "embedded",
        "--n",
        "4",
        "--scenes",
        "4",
        "--calibration",
        "eye.yaml",
        "--json",
    ]
    assert json.loads(grasp(*bench, "--mount", "fixed").stdout)["completion_rate"] >= 0.85
    assert "is for a fixed camera" in grasp(*bench).stderr


def test_a_cell_has_one_hand_eye_node_and_an_unusable_file_does_not_block_calibrating(tmp_path):
    (tmp_path / "eye.yaml").write_text("format_version: 1\nmou")
    with running(tmp_path, calibrating=True, calibration=str(tmp_path / "eye.yaml")) as user:
        assert user.call("capture").success
        command = [
            sys.executable,
            "-m",
            "calibration.node",
            "--ros-args",
            "-r",
            f"__ns:={user.node.get_namespace()}",
        ]
        second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 2 and "already has a running hand_eye" in second.stderr
