"""What every arm driver must do, each against its mock."""

from types import SimpleNamespace

import numpy as np
import pytest
from mocks.cell_files import write_cell
from mocks.motions import TURN, after_setting_off, assert_stopped_short, turn
from mocks.ur_controller import CB3

from grasp_core.errors import FaultError
from grasp_execution.arms import connect_arm

STEP = np.array([0.06, -0.05, 0.04, -0.03, 0.02, 0.07])


@pytest.fixture(params=["action", "motoros2", "ur_rtde"])
def cell(request, mock, connect, tmp_path):
    path = write_cell(tmp_path, request.param, "action")
    mock("load", path, ur_version=CB3)
    connection = connect(path)
    arm = connect_arm(connection)
    connection.await_joints()
    return SimpleNamespace(arm=arm, connection=connection, start=arm.joints())


def test_it_commands_nothing_until_told_and_then_ends_each_motion_at_its_goal(cell, mock):
    assert np.allclose(cell.start, mock("plant.world.joints"), atol=1e-4)
    assert mock("plant.commands") == []

    cell.arm.execute(turn(cell.start, STEP, 0.5))
    assert np.allclose(mock("plant.world.joints"), cell.start + STEP, atol=1e-3)

    # The gate allows a trajectory to start a little beside the arm, and to end nearly at rest.
    back = turn(cell.arm.joints() + 0.002, -STEP - 0.002, 0.5003)
    back.velocities[-1] = 9e-7
    mock("plant.set_slider", 0.5)
    clock = mock("plant.clock")
    cell.arm.execute(back)
    assert mock("plant.clock") - clock >= 1.0
    assert np.allclose(cell.arm.joints(), cell.start, atol=1e-3)
    assert mock("plant.commands").count("take control") <= 1


def test_an_interruption_stops_it_short(cell, mock):
    def interrupt():
        cell.connection.node.interrupted = True

    after_setting_off(cell.connection, mock, interrupt)
    with pytest.raises(FaultError, match="Interrupted"):
        cell.arm.execute(turn(cell.start, TURN))
    assert_stopped_short(mock, cell.start)
    assert mock("plant.stopped_by") == "executor"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("protective_stop", "protective stop"),
        ("abort", "program was stopped|alarm|path tolerance"),
        ("freeze_joints", "joint states are stale"),
        ("drop_link", "link to the (UR|arm)"),
    ],
)
def test_a_fault_is_named_and_the_arm_does_not_go_on_once_it_is_mended(cell, mock, fault, cause):
    after_setting_off(cell.connection, mock, lambda: mock(f"arm.{fault}"))
    with pytest.raises(FaultError, match=cause):
        cell.arm.execute(turn(cell.start, TURN))
    mock("arm.reset_safety")
    assert_stopped_short(mock, cell.start)
