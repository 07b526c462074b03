"""No corrupted trajectory gets through the gate."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import BPoly

from grasp_core import Pose
from grasp_core.cell import load_cell
from grasp_core.errors import UnsafeTrajectoryError
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution import gate
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner
from grasp_execution.planners.ik import InverseKinematics

OPEN = Hand(0.085)
ROBOTS = st.sampled_from(["ur5", "ma2010"])
JOINTS = st.integers(0, 5)
INNER_POINTS = st.integers(1, 23)
SIGNS = st.sampled_from([-1, 1])


def joints_at(cell, pose):
    return InverseKinematics(cell).nearest(pose, np.array(cell.arm_model.home))


@cache
def planned(robot):
    """A cell, and a move from its view to its bin that is as fast as its limits allow."""
    cell = load_cell(robot=robot, planner="embedded")
    collisions = Collisions(cell)
    start, goal = joints_at(cell, cell.views[0].pose), cell.drop.pose.advanced(-0.25)
    return cell, collisions, load_planner(cell, collisions).free(start, goal, OPEN)


def arrays(robot):
    good = planned(robot)[2]
    return {key: getattr(good, key).copy() for key in ("times", "positions", "velocities")}


def refusal(trajectory, cell, hand=OPEN, joints=None, collisions=None):
    joints = trajectory.positions[0] if joints is None else joints
    try:
        gate.check(trajectory, joints, hand, cell, collisions or Collisions(cell))
    except UnsafeTrajectoryError as error:
        return str(error)
    return ""


def refusal_of(robot, values):
    cell, collisions, good = planned(robot)
    return refusal(Trajectory(**values), cell, OPEN, good.positions[0], collisions)


def slowly(*stops, seconds=20.0):
    return Trajectory(seconds * np.arange(len(stops)), np.array(stops), np.zeros((len(stops), 6)))


@st.composite
def corrupted(draw):
    robot = draw(ROBOTS)
    values, point, joint = arrays(robot), draw(INNER_POINTS), draw(JOINTS)
    times, positions, velocities = values.values()
    key = draw(st.sampled_from(list(values)))
    match draw(st.integers(0, 11)):
        case 0:  # a number that is none, or is near to overflowing
            index = draw(st.integers(0, values[key].size - 1))
            values[key].flat[index] = draw(
                st.sampled_from([np.nan, np.inf, -np.inf, 1e308, -1e308])
            )
        case 1:  # a jump
            positions[point:, joint] += draw(SIGNS) * draw(st.floats(0.05, 1e9))
        case 2:  # a spike
            positions[point, joint] += draw(SIGNS) * draw(st.floats(0.05, 1e9))
        case 3:  # a velocity that belies the positions
            velocities[point, joint] += draw(SIGNS) * draw(st.floats(1, 1e9))
        case 4:  # hurried
            factor = draw(st.floats(1.01, 1e9))
            times /= factor
            velocities *= factor
        case 5:  # time stands still, or runs backwards
            times[point] = times[point - 1] - draw(st.floats(0, 10))
        case 6:  # it starts elsewhere
            positions[:, joint] += draw(SIGNS) * draw(st.floats(0.006, 7))
        case 7:  # cut short at either end
            part = draw(st.sampled_from([slice(point), slice(point, None), slice(0)]))
            values = {name: array[part] for name, array in values.items()}
        case 8:  # a point is missing from one array
            values[key] = np.delete(values[key], point, axis=0)
        case 9:  # a joint is missing
            values["positions"] = np.delete(positions, joint, axis=1)
            values["velocities"] = np.delete(velocities, joint, axis=1)
        case 10:  # degrees, or milliseconds
            values[key] *= 1000 if key == "times" else 180 / np.pi
        case 11:  # two joints are swapped
            order = np.arange(6)
            order[[1, 2]] = 2, 1
            values |= {"positions": positions[:, order], "velocities": velocities[:, order]}
    return robot, values


@pytest.mark.parametrize("robot", ["ur5", "ma2010"])
def test_the_uncorrupted_trajectory_passes(robot):
    assert refusal_of(robot, arrays(robot)) == ""


@settings(max_examples=600)
@given(corrupted())
def test_no_corrupted_trajectory_passes(case):
    assert refusal_of(*case)


def test_whatever_passes_is_safe_at_every_instant():
    """Slight damage may be harmless, so here a far denser reading of the curve is the judge."""
    passed = []

    @settings(max_examples=150)
    @given(ROBOTS, st.integers(0, 2**32), st.floats(-7, -3), st.floats(0.99, 1.1))
    def check(robot, seed, exponent, slowing):
        cell, values, random = planned(robot)[0], arrays(robot), np.random.default_rng(seed)
        times, positions, velocities = values.values()
        times *= slowing
        velocities /= slowing
        positions[1:] += random.normal(0, 10**exponent, positions[1:].shape)
        velocities[1:-1] += random.normal(0, 10 * 10**exponent, velocities[1:-1].shape)
        passed.append(not refusal_of(robot, values))
        if passed[-1]:
            curve = BPoly.from_derivatives(times, np.stack([positions, velocities], axis=1))
            dense = np.linspace(0, times[-1], 4000)
            tool = cell.base_from_tool(curve(dense))[:, :3, 3]
            assert (np.abs(curve(dense, 1)) <= cell.arm_model.speeds * 1.0001).all()
            assert np.abs(curve(dense, 2)).max() <= cell.speed.acceleration * 1.0001
            speeds = np.linalg.norm(np.diff(tool, axis=0), axis=1) / dense[1]
            assert speeds.max() <= cell.speed.tool * 1.001

    check()
    assert 0.1 < np.mean(passed) < 0.9


@settings(max_examples=25)
@given(ROBOTS, st.floats(0.0005, 0.01), st.floats(0.01, 0.1), st.floats(3, 30))
def test_the_slightest_dip_into_the_table_is_refused(robot, depth, height, seconds):
    cell, collisions, _ = planned(robot)
    hand, drop = OPEN, cell.drop.pose
    fingertips = max(
        (pose.apply(corner * shape.half_extents)[2])
        for pose, shape in cell.gripper_model.shapes_at(hand.opening)
        for corner in 2 * np.array(list(np.ndindex(2, 2, 2))) - 1
    )
    level = Pose(drop.rotation, np.array([cell.workspace.min[0], -0.4, cell.table.max[2]]))

    def dip(to):
        above, low = (joints_at(cell, level.advanced(z - fingertips)) for z in (-height, to))
        return refusal(slowly(above, low, above, seconds=seconds), cell, hand, None, collisions)

    assert "table" in dip(depth)
    assert dip(-0.001) == ""


def test_a_joint_that_overshoots_its_limit_between_two_points_is_refused():
    cell = load_cell(robot="ma2010")
    start = joints_at(cell, cell.views[0].pose)

    def overshooting(by):
        # Between the middle points the joint follows a parabola that rises 0.0025 rad.
        positions, velocities = np.tile(start, (4, 1)), np.zeros((4, 6))
        positions[:, 5] = cell.arm_model.limits[1, 5] + by - [0.02, 0.0025, 0.0025, 0.02]
        velocities[1:3, 5] = 0.01, -0.01
        return refusal(Trajectory(np.array([0, 1.3, 2.3, 3.7]), positions, velocities), cell)

    assert "limit" in overshooting(1e-7)
    assert overshooting(-1e-7) == ""


def test_the_tool_speed_that_counts_is_the_peak_and_is_lower_among_the_objects():
    cell = load_cell(speed={"tool": 0.25, "approach": 0.05, "acceleration": 10})
    start = joints_at(cell, cell.views[0].pose)
    radius = np.linalg.norm(cell.views[0].xyz[:2])

    def swing(peak, touching):
        # One cubic from rest to rest peaks at 1.5 times its mean speed.
        turned = start + np.eye(6)[0] * peak / radius / 1.5 * 0.5
        return refusal(slowly(start, turned, seconds=0.5), cell, Hand(0.085, touching=touching))

    assert swing(0.249, False) == swing(0.0499, True) == ""
    assert "tool is too fast" in swing(0.251, False)
    assert "tool is too fast" in swing(0.0501, True)


def test_leaving_the_allowed_volume_on_the_way_is_refused():
    cell = load_cell()
    start = joints_at(cell, cell.views[0].pose)
    assert "allowed volume" in refusal(slowly(start, start + 2.5 * np.eye(6)[0], start), cell)


def test_points_that_change_after_planning_are_judged_as_they_are_now():
    cell = planned("ur5")[0]
    trajectory = Trajectory(**arrays("ur5"))
    assert refusal(trajectory, cell) == ""
    trajectory.positions[10, 0] += 1
    assert refusal(trajectory, cell)


def test_an_unknown_arm_or_finger_position_is_refused():
    cell, _, good = planned("ur5")
    assert "not finite" in refusal(good, cell, Hand(np.nan))
    assert "not finite" in refusal(good, cell, joints=np.full(6, np.nan))
