"""What is particular to the MoveIt planner, on upstream's moveit_py."""

import gc
import json
import os
import signal
from pathlib import Path
from xml.etree.ElementTree import fromstring, tostring

import numpy as np
import psutil
import pytest
from processes import all_gone, background, until
from ruamel.yaml import YAML

from grasp_core.cell import load_cell
from grasp_core.errors import FaultError, InputError
from grasp_core.protocols import Hand
from grasp_core.urdf import robot_description
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner, moveit_installed, planner_name
from grasp_execution.planners.ik import InverseKinematics
from grasp_execution.planners.moveit.bodies import scene_bodies
from grasp_execution.planners.moveit.configuration import configure

needs_moveit = pytest.mark.skipif(not moveit_installed(), reason="moveit_py is not installed")

OPEN = Hand(0.085)
CELL = load_cell(planner="moveit")
VIEW, OVER_BIN = CELL.views[0].pose, CELL.drop.pose.advanced(-0.25)
START = InverseKinematics(CELL).nearest(VIEW, np.array(CELL.arm_model.home))


def planner_for(cell, poll=lambda: None):
    return load_planner(cell, Collisions(cell), poll)


def workers(parent=None):
    def is_worker(process):
        try:
            return any(word.endswith("moveit.worker") for word in process.cmdline())
        except psutil.Error:
            return False

    return set(filter(is_worker, (parent or psutil.Process()).children(recursive=True)))


def own_cell(folder, **keys):
    YAML().dump(keys, folder / "moveit.yaml")
    return load_cell(moveit_config=str(folder / "moveit.yaml"))


def own_robot(*extra):
    """As a user's would be: with its gripper, another root and another name for its group."""
    urdf = fromstring(robot_description(CELL))
    stand = (
        '<joint name="stand" type="fixed"><parent link="world"/><child link="base_link"/>'
        '<origin xyz="1 2 0.75" rpy="0 0 1"/></joint>'
    )
    urdf.extend(map(fromstring, ['<link name="world"/>', stand, *extra]))
    gripper = ["wrist_3_link", *(link.name for link in CELL.gripper_model.links)]
    pairs = [(link.parent, link.name) for link in CELL.arm_model.links[1:]]
    pairs += [(first, second) for first in gripper for second in gripper if first < second]
    srdf = '<robot name="ur5"><group name="manipulator">'
    srdf += '<chain base_link="base_link" tip_link="tool0"/></group>'
    srdf += "".join(f'<disable_collisions link1="{a}" link2="{b}"/>' for a, b in pairs)
    return {
        "group": "manipulator",
        "robot_description": tostring(urdf, encoding="unicode"),
        "robot_description_semantic": f"{srdf}</robot>",
    }


def own_robot_with(old, new):
    return {key: text.replace(old, new) for key, text in own_robot().items()}


def test_auto_means_moveit_where_it_is_installed_or_configured(tmp_path):
    assert planner_name(load_cell()) == ("moveit" if moveit_installed() else "embedded")
    assert planner_name(own_cell(tmp_path, ompl={})) == "moveit"


@pytest.mark.skipif(moveit_installed(), reason="moveit_py is installed")
def test_asking_for_moveit_without_it_names_the_mend(tmp_path, monkeypatch):
    (tmp_path / "moveit").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="ros-jazzy-moveit-py"):
        planner_for(CELL)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"moveit_simple_controller_manager": {}}, "No key 'moveit_simple_controller_manager'"),
        ({"robot_description": "<robot/>"}, "needs its robot_description_semantic"),
        (own_robot() | {"robot_description": "ur5.urdf"}, "must be XML text"),
        (own_robot() | {"group": "arm"}, "No group 'arm'. Choose from: manipulator"),
        (own_robot() | {"robot_description": "<robot/>"}, "lacks the robot file's link"),
        ({"robot_description_planning": {"cartesian_limits": 3}}, "cartesian_limits"),
        ({"robot_description_planning": {"cartesian_limits": {"max_trans_vel": 0}}}, "trans_vel"),
    ],
)
def test_a_bad_configuration_is_refused_before_moveit_starts(tmp_path, keys, reason):
    with pytest.raises(InputError, match=reason):
        configure(own_cell(tmp_path, **keys))


def test_the_piles_boxes_contain_all_of_the_gates_pile_and_little_more():
    pile = Collisions(CELL).pile
    pile[..., 2] = 0
    pile[7, 12, 2], pile[40, 40, 2], pile[20:25, 0, 2] = 0.101, 0.2, 0.033
    boxes = scene_bodies(CELL, configure(CELL), pile, OPEN)["pile"].solids
    centers, sizes = (
        np.array([getattr(box, key) for box in boxes]) for key in ("position", "size")
    )
    raised = pile[pile[..., 2] > 0]
    for shift in ((0, 0, 0), (0.01, 0, 0), (-0.01, 0.01, 0), (0, -0.01, 0)):
        points = (raised + shift).clip(CELL.workspace.min, CELL.workspace.max)
        assert (np.abs(points[:, None] - centers) <= sizes / 2).all(axis=2).any(axis=1).all()
    assert sizes[:, :2].prod(axis=1).sum() < 0.01


@needs_moveit
def test_a_users_urdf_brings_its_own_obstacles(tmp_path):
    post = (
        '<link name="post"><collision><geometry><box size="0.08 0.08 0.55"/></geometry>'
        "</collision></link>",
        '<joint name="post" type="fixed"><parent link="base_link"/><child link="post"/>'
        '<origin xyz="0.33 0.3 0.275"/></joint>',
    )
    knowing = load_cell(obstacles=[{"box": (0.05, 0.05, 0.52), "xyz": (0.33, 0.3, 0.26)}])

    def hits_post(cell):
        move = planner_for(cell).free(START, OVER_BIN, OPEN)
        return Collisions(knowing).first_hit(move.spline(move.dense_times()), OPEN)

    assert hits_post(own_cell(tmp_path, **own_robot()))
    assert not hits_post(own_cell(tmp_path, **own_robot(*post)))


@needs_moveit
def test_a_users_limits_slow_the_arm_but_cannot_hasten_it(tmp_path):
    def moves(joint_speed, line_speed):
        pan = {"has_velocity_limits": True, "max_velocity": joint_speed, "max_acceleration": 100}
        limits = {
            "joint_limits": {"shoulder_pan_joint": pan},
            "cartesian_limits": {"max_trans_vel": line_speed},
        }
        planner = planner_for(own_cell(tmp_path, **own_robot(), robot_description_planning=limits))
        line = planner.straight(START, VIEW.advanced(0.1), OPEN, 0.25)
        assert CELL.base_from_tool(line.end) == pytest.approx(
            VIEW.advanced(0.1).as_matrix(), abs=1e-4
        )
        return planner.free(START, OVER_BIN, OPEN), line

    free, line = moves(0.2, 0.02)
    assert 0.15 < free.peak_speeds()[0] < 0.22 and line.duration > 0.1 / 0.02
    free, line = moves(3.0, 5)
    assert free.peak_accelerations().max() <= CELL.speed.acceleration and line.duration > 0.1 / 0.25


@needs_moveit
@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (own_robot_with("-0.425 0 0", "-0.612 0 0"), "same arm"),
        (own_robot_with('tip_link="tool0"', 'tip_link="forearm_link"'), "six joints"),
        ({"ompl": {"planning_plugins": ["absent/Planner"]}}, "absent/Planner"),
        ({"robot_description_kinematics": {"arm": {"kinematics_solver": "absent"}}}, "solver"),
    ],
)
def test_a_configuration_that_cannot_work_is_refused_at_the_first_plan(tmp_path, keys, reason):
    with pytest.raises(InputError, match=reason):
        planner_for(own_cell(tmp_path, **keys)).free(START, OVER_BIN, OPEN)


@needs_moveit
def test_the_worker_starts_late_and_leaves_nothing_behind():
    gc.collect()
    others, planner = workers(), planner_for(CELL)
    assert workers() == others
    planner.free(START, OVER_BIN, OPEN)
    (worker,) = workers() - others
    folder = Path(worker.cmdline()[-1])
    locks = [Path(f.path) for f in worker.open_files() if "/fastrtps_" in f.path]
    del planner
    assert not worker.is_running() and not folder.exists()
    assert not any(lock.exists() for lock in locks if "port" not in lock.name)


@needs_moveit
def test_a_hung_worker_delays_no_stop_and_a_dead_one_is_named():
    stops = []

    def poll():
        if stops and stops.pop():
            raise FaultError("Interrupted.")

    gc.collect()
    others, planner = workers(), planner_for(CELL, poll)
    planner.free(START, OVER_BIN, OPEN)
    (worker,) = workers() - others
    worker.suspend()
    stops += [True, *[False] * 20]
    with pytest.raises(FaultError, match="Interrupted"):
        planner.free(START, OVER_BIN, OPEN)
    assert not worker.is_running()

    planner.free(START, OVER_BIN, OPEN)
    (worker,) = workers() - others
    worker.kill()
    with pytest.raises(FaultError, match="MoveIt's process died"):
        planner.free(START, OVER_BIN, OPEN)


@needs_moveit
def test_moveit_has_no_topic_or_service_outside_its_own_namespace():
    import rclpy

    planner = planner_for(CELL)
    planner.free(START, OVER_BIN, OPEN)
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("listener", context=context)
    queries = (
        node.get_publisher_names_and_types_by_node,
        node.get_subscriber_names_and_types_by_node,
        node.get_service_names_and_types_by_node,
        node.get_client_names_and_types_by_node,
    )

    def endpoints():
        nodes = [each for each in node.get_node_names_and_namespaces() if each[0] != "listener"]
        found = {name for each in nodes for query in queries for name, _ in query(*each)}
        return found if any(name.endswith("/monitored_planning_scene") for name in found) else None

    try:
        names = until(endpoints)
    finally:
        context.shutdown()
    assert [name for name in names if not name.startswith("/_grasp_moveit_")] == []
    assert [name for name in names if "/_action/" in name] == []


@needs_moveit
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_a_trial(tmp_path, ending):
    with background("trial", "--planner", "moveit", "--scenes", 50, "--out", tmp_path) as trial:
        (worker,) = until(lambda: workers(trial))
        until(lambda: worker.num_threads() > 10)
        os.kill(trial.pid if ending == signal.SIGINT else worker.ppid(), ending)
        assert trial.wait(30) != 0
        assert all_gone([worker])


@needs_moveit
@pytest.mark.parametrize("robot", ["ur5", "ma2010"])
def test_a_launched_trial_picks_with_moveit(tmp_path, robot):
    pytest.importorskip("ros2launch")
    arguments = [
        "n:=2",
        "layout:=scatter",
        "planner:=moveit",
        f"robot:={robot}",
        f"out:={tmp_path}",
    ]
    launch = ("ros2", "launch", "grasp_bringup", "clutter_trial.launch.py")
    with background(*arguments, command=launch) as trial:
        output = trial.communicate(timeout=300)
        assert trial.returncode == 0, output
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["delivered"] >= 1
