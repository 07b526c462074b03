"""The doctor, against stand-in drivers on real topics, with one link after another broken."""

import json
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from camera_bench import (
    BASE_FROM_CAMERA,
    DEPTH,
    LINK_FROM_OPTICAL,
    OPTICAL,
    RELIABLE,
    Driver,
    now,
    publish_static,
    spinning,
    stack,
    write_cell,
)
from processes import until
from rclpy.action import ActionServer, GoalResponse
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from grasp_bringup.doctor import examine
from grasp_bringup.doctor.findings import BrokenLinkError
from grasp_bringup.doctor.table import judge_table
from grasp_core.cell import load_cell
from grasp_core.frame import Frame, Intrinsics
from grasp_core.pose import Pose
from grasp_ros.actions import FollowJointTrajectory, GripperCommand
from grasp_ros.messages import header
from grasp_ros.tf import TFMessage, tf_message

WAIT_S = 20
IN_VAIN = {"wait": 2}  # for the cases in which the doctor waits for something that never comes
LINKS = ["libraries", "topics", "depth", "tf", "calibration", "table", "controller", "gripper"]
PARTS = ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")
JOINTS = [f"{part}_joint" for part in (*PARTS, "robotiq_85_left_knuckle")]
ANGLES = np.radians([0, -90, 90, -90, -90, 0, 0])
BASE_FROM_FLANGE = Pose.from_rpy((0.4869, 0.10915, 0.43186), (np.pi, 0, -np.pi / 2))  # by its DH
ACTIONS = {
    "arm": (FollowJointTrajectory, "scaled_joint_trajectory_controller/follow_joint_trajectory"),
    "gripper": (GripperCommand, "robotiq_gripper_controller/gripper_cmd"),
}
HEALTHY = {
    "qos": RELIABLE,
    "depth_topic": DEPTH,
    "depth_frame": OPTICAL,
    "depth_delay": 0,
    "stamp": lambda time: time,
    "period": 0.05,
    "static": [("camera_link", OPTICAL, LINK_FROM_OPTICAL)],
    "flange": BASE_FROM_FLANGE,
    "angles": ANGLES,
    "actions": tuple(ACTIONS),
}


class Drivers:
    """What a RealSense's, a UR5's and a Robotiq's drivers publish and offer."""

    def __init__(self, node, **faults):
        self.__dict__ |= HEALTHY | faults
        self.node, self.goals = node, []
        self.camera = Driver(node, self.qos, topic=self.depth_topic)
        self.joints = node.create_publisher(JointState, "/joint_states", RELIABLE)
        self.tf = node.create_publisher(TFMessage, "/tf", RELIABLE)
        publish_static(node, *self.static)
        self.servers = [
            ActionServer(node, *ACTIONS[name], lambda goal: None, goal_callback=self._refuse)
            for name in self.actions
        ]
        node.create_timer(0.025, self._report)
        if self.period:
            node.create_timer(self.period, self._expose)

    def _refuse(self, goal):
        self.goals.append(goal)
        return GoalResponse.REJECT

    def _expose(self):
        stamp = self.stamp(now(self.node))
        self.camera.send_color(stamp)
        self.camera.send_depth(stamp + self.depth_delay, self.depth_frame)

    def _report(self):
        at = now(self.node)
        if self.angles is not None:
            self.joints.publish(
                JointState(header=header(at), name=JOINTS, position=self.angles.tolist())
            )
        if self.flange:
            self.tf.publish(tf_message(at, [("base_link", "tool0", self.flange)]))


@pytest.fixture
def visit(tmp_path):
    """Each link's finding, for drivers with these faults. No visit may send a goal."""

    def run(cell=(), beside=(), wait=WAIT_S, **faults):
        lenient = {"camera": {"timeout": 5}, "arm_driver": {"timeout": 4}}
        path = write_cell(tmp_path, **(lenient | {"gripper_driver": {"timeout": 4}} | dict(cell)))
        with ExitStack() as running:
            drivers = running.enter_context(spinning("drivers", lambda n: Drivers(n, **faults)))
            if "executor" in beside:
                running.enter_context(spinning("executor"))
            if "hand_eye" in beside:
                running.enter_context(stack(path, tmp_path, "hand_eye"))
                until(lambda: "hand_eye" in drivers.node.get_node_names())
            summary = examine(path, wait)
        for server in drivers.servers:
            server.destroy()
        assert not drivers.goals
        return summary | {row["link"]: row for row in summary["links"]}

    return run


def assert_found(report, link, status, *words):
    row = report[link]
    assert row["status"] == status, report["links"]
    for word in words:
        assert word in f"{row['detail']} {row['mend']}", row


def test_the_simulated_cell_is_sound(grasp):
    ended = grasp("doctor", "--json")
    summary = json.loads(ended.stdout)
    assert (ended.returncode, summary["sound"], summary["broken"]) == (0, True, None)
    assert [(row["link"], row["status"]) for row in summary["links"]] == [
        (link, "sound") for link in LINKS
    ]


def test_a_wrist_cell_with_only_the_makers_drivers_is_sound(visit):
    cell = {"mount": "wrist", "publish_tf": True}
    cell["calibrated"] = BASE_FROM_FLANGE.inverse() @ BASE_FROM_CAMERA
    report = visit(cell, flange=None)
    assert report["sound"], report["links"]
    assert_found(report, "tf", "sound")
    assert_found(report, "calibration", "warning", "mounts.wrist.camera")
    assert_found(report, "table", "sound", "0.0 mm")
    assert_found(report, "controller", "sound", "(0.487, 0.109, ")
    assert_found(report, "gripper", "sound", "85 mm")


def test_a_running_stack_keeps_its_devices_and_best_effort_is_a_warning(visit):
    report = visit(beside=("hand_eye", "executor"), actions=(), qos=qos_profile_sensor_data)
    assert report["sound"], report["links"]
    assert_found(report, "topics", "warning", "best effort", "color_qos")
    assert_found(report, "calibration", "sound", "(0.450, 0.000, 0.500)")
    assert_found(report, "controller", "sound")
    assert_found(report, "gripper", "skipped", "executor")


def test_with_nothing_running_the_first_mend_is_to_start_the_camera(grasp, tmp_path):
    ended = grasp("doctor", "--cell", write_cell(tmp_path), "--wait", 0.2)
    *rows, _, advice = ended.stdout.splitlines()
    assert ended.returncode == 1
    assert [row.split()[1] for row in rows if row.startswith("broken")] == ["topics", "controller"]
    assert advice.startswith("Mend topics first. Start realsense-ros")


RAW_DEPTH = "/camera/camera/depth/image_rect_raw"
ELSEWHERE = Pose.from_rpy((0, 0, 0.03)) @ BASE_FROM_CAMERA
TURNED = Pose.from_rpy(rpy=(0, 0, np.pi)) @ BASE_FROM_FLANGE  # a UR's `base` for `base_link`
SECOND_PARENT = ("base_link", "camera_link", ELSEWHERE @ LINK_FROM_OPTICAL.inverse())
BROKEN = {
    "alignment is off": ("topics", IN_VAIN | {"depth_topic": RAW_DEPTH}, "align_depth", RAW_DEPTH),
    "no images": ("topics", IN_VAIN | {"period": None}, "nothing arrives"),
    "unsynchronised": ("topics", IN_VAIN | {"depth_delay": 1000}, "enable_sync"),
    "frozen": ("topics", IN_VAIN | {"stamp": lambda _: 5.0}, "frozen"),
    "clock ahead": ("topics", {"stamp": lambda time: time + 30}, "future", "chrony"),
    "slow": ("topics", {"period": 0.1, "cell": {"camera": {"timeout": 0.05}}}, "camera.timeout"),
    "unaligned": ("depth", {"depth_frame": "camera_depth_optical_frame"}, "align_depth"),
    "no camera frames": ("tf", IN_VAIN | {"static": []}, "camera_link", "publish_tf:=true"),
    "no arm frames": ("tf", IN_VAIN | {"flange": None}, "publish_tf: true"),
    "wrong base": ("tf", {"flange": TURNED}, "180.0°"),
    "uncalibrated": ("calibration", {"cell": {"calibrated": None}}, "Calibrate"),
    "second parent": ("calibration", {"static": [*HEALTHY["static"], SECOND_PARENT]}, "30.0 mm"),
    "camera moved": ("table", {"cell": {"calibrated": ELSEWHERE}}, "30.0 mm above"),
    "no controller": ("controller", IN_VAIN | {"actions": ("gripper",)}, "follow_joint_trajectory"),
    "no joint states": ("controller", IN_VAIN | {"angles": None}, "joint_states"),
    "no gripper": ("gripper", IN_VAIN | {"actions": ("arm",)}, "gripper_cmd"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_the_first_broken_link_is_named_with_its_mend(visit, case):
    link, faults, *words = BROKEN[case]
    report = visit(**faults)
    assert_found(report, link, "broken", *words)
    assert (report["sound"], report["broken"], report["mend"]) == (
        False,
        link,
        report[link]["mend"],
    )


def test_joints_in_degrees_are_caught(visit):
    assert_found(visit(angles=np.degrees(ANGLES)), "controller", "broken", "radians")


def test_the_camera_nodes_last_words_are_passed_on(visit):
    pytest.importorskip("pyrealsense2")
    camera = {"driver": "pyrealsense2", "recording": "absent.bag"}
    report = visit({"camera": camera}, period=None)
    assert_found(report, "topics", "broken", "There is no recording")
    assert_found(report, "gripper", "sound")


@pytest.mark.parametrize(
    ("calibrated", "words"),
    [
        (BASE_FROM_CAMERA @ Pose.from_rpy(rpy=(np.radians(3), 0, 0)), "tilted by 3.0°"),
        (BASE_FROM_CAMERA @ LINK_FROM_OPTICAL.inverse(), "does not look at the workspace"),
    ],
)
def test_a_turned_calibration_shows_in_the_table(tmp_path, calibrated, words):
    lens = Intrinsics(640, 480, 615, 615, 319.5, 239.5)
    frame = Frame(np.zeros((480, 640, 3), np.uint8), np.full((480, 640), 0.5), lens)
    with pytest.raises(BrokenLinkError, match=words):
        judge_table(load_cell(write_cell(tmp_path)), frame, calibrated)


def test_without_ros_the_libraries_are_the_broken_link():
    program = "import sys; sys.modules['rclpy'] = None; from grasp_bringup.cli import main; main()"
    command = [sys.executable, "-c", program, "doctor", "--json"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    summary = json.loads(ended.stdout)
    assert (ended.returncode, summary["broken"]) == (1, "libraries")
    assert ".[portable]" in summary["mend"]


@pytest.mark.parametrize("arguments", [("--cell", "nowhere"), ("--wait", "nan")])
def test_bad_input_exits_2_with_one_line(grasp, arguments):
    ended = grasp("doctor", "--json", *arguments)
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (2, "", 1)
