"""The embedded planner, and MoveIt's on the same cases where that is installed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from grasp_core import Pose
from grasp_core.cell import load_cell
from grasp_core.errors import FaultError, UnknownNameError, UnreachableError
from grasp_core.links import as_pose
from grasp_core.protocols import Hand
from grasp_execution import gate
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner, moveit_installed
from grasp_execution.planners.ik import InverseKinematics

OPEN = Hand(0.085)
POST = {"box": (0.05, 0.05, 0.45), "xyz": (0.36, 0.31, 0.225)}  # between the UR5's view and its bin
CELLS = {robot: load_cell(robot=robot) for robot in ("ur5", "ma2010")}
both_arms = pytest.mark.parametrize("robot", CELLS)


class Setting:
    def __init__(self, poll=lambda: None, **keys):
        self.cell = cell = load_cell(**keys)
        self.collisions = Collisions(cell)
        self.planner = load_planner(cell, self.collisions, poll)
        self.view = cell.views[0].pose
        self.over_bin = cell.drop.pose.advanced(-0.25)
        self.start = InverseKinematics(cell).nearest(self.view, np.array(cell.arm_model.home))

    def follow(self, trajectory, goal, hand=OPEN):
        """The tool's transforms and speeds along a move that passes the gate and ends at `goal`."""
        gate.check(trajectory, self.start, hand, self.cell, self.collisions)
        times = np.linspace(0, trajectory.duration, 2000)
        tool = self.cell.base_from_tool(trajectory.spline(times))
        assert tool[-1] == pytest.approx(goal.as_matrix(), abs=1e-4)
        return tool, np.linalg.norm(np.diff(tool[:, :3, 3], axis=0), axis=1) / times[1]


@pytest.fixture(params=["embedded", "moveit"])
def planner(request):
    if request.param == "moveit" and not moveit_installed():
        pytest.skip("moveit_py is not installed")
    return request.param


@both_arms
@given(fractions=st.lists(st.floats(0.02, 0.98), min_size=6, max_size=6), seed=st.integers(0, 999))
def test_inverse_kinematics_undo_forward_kinematics(robot, fractions, seed):
    cell = CELLS[robot]
    lower, upper = cell.arm_model.limits
    jitter = np.random.default_rng(seed).uniform(-0.01, 0.01, 6)  # round numbers are singular
    joints = lower + (upper - lower) * (fractions + jitter)
    found = InverseKinematics(cell).nearest(as_pose(cell.base_from_tool(joints)), joints + 1e-3)
    assert found == pytest.approx(joints, abs=1e-4)


def test_a_factory_calibration_is_followed(planner, tmp_path):
    random, origins = np.random.default_rng(1), {}
    for link in CELLS["ur5"].arm_model.links:
        if link.joint:
            values = np.array([*link.xyz, *link.rpy]) + random.normal(0, 0.001, 6)
            keys = ("x", "y", "z", "roll", "pitch", "yaw")
            origins[link.name.removesuffix("_link")] = dict(zip(keys, values.tolist(), strict=True))
    YAML().dump({"kinematics": origins}, tmp_path / "factory.yaml")
    setting = Setting(planner=planner, kinematics=str(tmp_path / "factory.yaml"))
    goal = setting.over_bin
    free = setting.planner.free(setting.start, goal, OPEN)
    setting.follow(free, goal)
    assert np.linalg.norm(CELLS["ur5"].base_from_tool(free.end)[:3, 3] - goal.position) > 0.001
    setting.follow(setting.planner.straight(setting.start, goal, OPEN, 0.25), goal)


@both_arms
def test_straight_lines_are_straight_and_keep_their_speed(planner, robot):
    setting = Setting(planner=planner, robot=robot)
    for offset, turn, speed in [
        ((0, 0, 0.1), 0, 0.05),
        ((0.2, 0, 0), 0, 1),
        ((0, -0.3, 0.1), 0.2, 0.25),
    ]:
        goal = setting.view @ Pose.from_rpy(offset, (0, 0, turn))
        line = setting.planner.straight(setting.start, goal, OPEN, speed)
        tool, speeds = setting.follow(line, goal)
        direction = (goal.position - setting.view.position) / np.linalg.norm(offset)
        off_line = np.cross(tool[:, :3, 3] - setting.view.position, direction)
        assert np.linalg.norm(off_line, axis=1).max() < 0.0005
        assert min(0.9 * speed, 0.4) < speeds.max() <= speed


@both_arms
@pytest.mark.parametrize("speed", [{}, {"tool": 2, "acceleration": 3}])
def test_a_free_move_reaches_a_limit_and_passes_none(planner, robot, speed):
    setting = Setting(planner=planner, robot=robot, speed=speed)
    move, limits = setting.planner.free(setting.start, setting.over_bin, OPEN), setting.cell.speed
    _, speeds = setting.follow(move, setting.over_bin)
    used = [
        speeds.max() / limits.tool,
        move.peak_accelerations().max() / limits.acceleration,
        (move.peak_speeds() / setting.cell.arm_model.speeds).max(),
    ]
    assert 0.95 < max(used) <= 1


def test_an_obstacle_from_the_cell_file_is_gone_round(planner):
    bare, setting = Setting(planner="embedded"), Setting(planner=planner, obstacles=[POST])
    goal, hand = setting.over_bin.advanced(-0.03), Hand(0.04, carrying=True)
    direct = bare.planner.free(bare.start, goal, hand)
    assert "fixture" in gate.violation(direct, hand, setting.cell, setting.collisions)

    tool, _ = setting.follow(setting.planner.free(setting.start, goal, hand), goal, hand)
    outside = np.abs(tool[:, :3, 3] - POST["xyz"]) - np.array(POST["box"]) / 2
    assert np.linalg.norm(outside.clip(min=0), axis=1).min() > 0.1  # the held object's room


def test_a_straight_line_through_an_obstacle_is_refused(planner):
    setting = Setting(planner=planner, obstacles=[{"sphere": 0.005, "xyz": (0.38, 0.12, 0.47)}])
    goal = Pose(setting.view.rotation, np.array([0.38, 0.27, 0.47]))
    with pytest.raises(UnreachableError, match=r"On the way|no way"):
        setting.planner.straight(setting.start, goal, OPEN, 0.25)


def test_the_unseen_workspace_is_gone_round(planner):
    setting = Setting(planner=planner)
    left, right = (Pose(setting.view.rotation, np.array([0.45, y, 0.2])) for y in (0.32, -0.32))
    setting.start = setting.planner.free(setting.start, left, OPEN).end
    tool, _ = setting.follow(setting.planner.free(setting.start, right, OPEN), right)
    assert not setting.cell.workspace.contains(tool[:, :3, 3]).any()


@pytest.mark.parametrize("gripper", ["pneumatic", "suction"])
def test_other_tools_and_moves_of_no_length_are_planned(planner, gripper):
    setting = Setting(planner=planner, gripper=gripper, mount="fixed")
    for distance in (0, 1e-4, 0.002, 0.1):
        goal = setting.view.advanced(distance)
        setting.follow(setting.planner.free(setting.start, goal, OPEN), goal)
        setting.follow(setting.planner.straight(setting.start, goal, OPEN, 0.05), goal)


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ((2, 0, 0.4), "cannot reach"),
        ((-0.4, 0, 0.4), "allowed volume"),
        ((0.45, 0, 0.1), "pile"),
        ((0.3, -0.4, 0.01), "table"),
    ],
)
def test_an_unreachable_goal_is_refused_with_its_reason(planner, position, reason):
    setting = Setting(planner=planner)
    goal = Pose(setting.view.rotation, np.array(position))
    with pytest.raises(UnreachableError, match=reason):
        setting.planner.free(setting.start, goal, OPEN)
    with pytest.raises(UnreachableError, match=reason):
        setting.planner.straight(setting.start, goal, OPEN, 0.1)


def test_a_goal_behind_a_wall_is_refused(planner):
    wall = {"box": (1, 0.01, 4), "xyz": (1.2, 0.28, 1), "rpy": (0, 0, 0.23)}
    setting = Setting(planner=planner, robot="ma2010", obstacles=[wall])
    with pytest.raises(UnreachableError, match="no way"):
        setting.planner.free(setting.start, setting.over_bin, OPEN)


def test_a_search_can_be_abandoned_and_another_begun(planner):
    polls = []

    def poll():
        polls.append(None)
        if len(polls) == 4:
            raise FaultError("Interrupted.")

    setting = Setting(poll, planner=planner, obstacles=[POST])
    with pytest.raises(FaultError, match="Interrupted"):
        setting.planner.free(setting.start, setting.over_bin, OPEN)
    setting.follow(setting.planner.free(setting.start, setting.over_bin, OPEN), setting.over_bin)


def test_a_misspelt_planner_lists_the_choices():
    with pytest.raises(UnknownNameError, match="auto, embedded, moveit"):
        Setting(planner="movit")
