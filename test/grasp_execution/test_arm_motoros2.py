"""What is particular to MotoROS2: its limits, modes and codes."""

import numpy as np
import pytest
from mocks.cell_files import write_cell
from mocks.motions import TURN, after_setting_off, assert_stopped_short, turn
from scipy.spatial import KDTree

from grasp_core.cell import load_cell
from grasp_core.errors import FaultError, UnsafeTrajectoryError
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution import gate
from grasp_execution.arms import connect_arm
from grasp_execution.arms.motoros2_limits import fit
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner
from grasp_execution.planners.ik import InverseKinematics


@pytest.mark.parametrize("points", [None, 150, 3000])
@pytest.mark.parametrize("straight", [False, True])
def test_a_fitted_trajectory_keeps_the_controllers_limits_its_path_and_the_gates(points, straight):
    cell = load_cell(robot="ma2010", planner="embedded")
    collisions, view, hand = Collisions(cell), cell.views[0].pose, Hand(0.05, touching=straight)
    planner = load_planner(cell, collisions)
    start = InverseKinematics(cell).nearest(view, np.array(cell.arm_model.home))
    if straight:
        planned = planner.straight(start, view.advanced(0.2), hand, cell.speed.approach)
    else:
        planned = planner.free(start, cell.drop.pose, hand)
    if points:  # the same curve, as a planner that samples closely would give it
        times = np.union1d(planned.times, np.linspace(0, planned.duration, points)[1:-1])
        planned = Trajectory(times, planned.spline(times), planned.spline(times, 1))
    measured = start + 3e-5

    fitted = fit(planned, measured, cell)

    assert len(fitted.times) <= 200
    assert np.allclose(fitted.times * 1000, np.round(fitted.times * 1000), rtol=0, atol=1e-7)
    assert np.allclose(fitted.positions[[0, -1]], [measured, planned.end], rtol=0, atol=1e-12)
    gate.check(fitted, measured, hand, cell, collisions)
    path = KDTree(planned.spline(np.linspace(0, planned.duration, 50_000)))
    assert path.query(fitted.spline(fitted.dense_times()))[0].max() < 3e-4
    assert fitted.duration < 1.15 * planned.duration


def test_a_path_that_needs_more_than_200_points_is_refused():
    times = np.linspace(0, 200, 2001)
    waves = np.outer(0.02 * (1 - np.cos(2 * np.pi * times)), np.ones(6))
    speeds = np.outer(0.04 * np.pi * np.sin(2 * np.pi * times), np.ones(6))
    with pytest.raises(UnsafeTrajectoryError, match="200 points"):
        fit(Trajectory(times, waves, speeds), waves[0], load_cell(robot="ma2010"))


@pytest.fixture
def connection(mock, connect, tmp_path):
    path = write_cell(tmp_path, "motoros2", "action")
    mock("load", path)
    return connect(path)


def test_codes_come_in_words_and_trajectory_mode_ends_with_the_run(connection, mock):
    arm = connect_arm(connection)
    connection.await_joints()
    mock("arm.set_readiness", 104)
    with pytest.raises(FaultError, match=r"teach mode.*code 104"):
        arm.execute(turn(arm.joints(), TURN))
    assert "move" not in mock("plant.commands")

    mock("arm.reset_safety")
    mock("arm.reject")
    with pytest.raises(FaultError, match=r"too fast.*code 205"):
        arm.execute(turn(arm.joints(), TURN))
    assert mock("arm.trajectory_mode")
    connection.cleanup.close()
    assert not mock("arm.trajectory_mode")


def test_an_emergency_stop_is_named(connection, mock):
    arm = connect_arm(connection)
    connection.await_joints()
    start = arm.joints()
    after_setting_off(connection, mock, lambda: mock("arm.emergency_stop"))
    with pytest.raises(FaultError, match="emergency stop"):
        arm.execute(turn(start, TURN))
    mock("arm.reset_safety")
    assert_stopped_short(mock, start)
