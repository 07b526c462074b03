"""What is particular to ur_rtde, against a mock controller."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from mocks.cell_files import PATIENCE_S, write_cell
from mocks.motions import TURN, after_setting_off, assert_stopped_short, turn
from mocks.rig import until
from mocks.ur_controller import E_SERIES

from grasp_core.errors import FaultError
from grasp_execution.arms import connect_arm


@pytest.fixture
def cell(mock, connect, tmp_path):
    path = write_cell(tmp_path, "ur_rtde", "action")
    mock("load", path, ur_version=E_SERIES)
    connection = connect(path)
    arm = connect_arm(connection)
    return SimpleNamespace(arm=arm, connection=connection, start=arm.joints())


def test_an_e_series_gets_the_payload_and_a_watchdog_and_is_left_without_a_program(cell, mock):
    cell.arm.execute(turn(cell.start, TURN / 8, 1.0))

    assert mock("arm.payload") == [1.2, 0, -0.01, 0.06]
    assert mock("arm.watchdog") == pytest.approx(1 / PATIENCE_S)
    # The cubic's top speed is 0.15 rad/s, and no step covers more than two periods of 8 ms.
    assert 0 < mock("arm.fastest_step") <= 0.15 * 0.016 * 1.01
    cell.connection.cleanup.close()
    assert mock("arm.runtime") == 1


@pytest.mark.parametrize(
    ("state", "cause"),
    [("emergency_stop", "emergency stop"), ("play_another_program", "Another program")],
)
def test_a_controller_that_is_not_free_can_be_read_but_is_not_taken(cell, mock, state, cause):
    mock(f"arm.{state}")
    cell.connection.pause(0.1)
    with pytest.raises(FaultError, match=cause):
        cell.arm.execute(turn(cell.start, TURN))
    assert mock("plant.commands") == []


def test_a_trajectory_that_starts_elsewhere_is_not_streamed(cell, mock):
    with pytest.raises(FaultError, match="no longer where"):
        cell.arm.execute(turn(cell.start + 0.02, TURN))
    assert "move" not in mock("plant.commands")


def test_the_library_does_not_call_again_after_the_link_is_cut(cell, mock):
    visits = []

    def cut():
        visits.append(mock("arm.visits"))
        mock("arm.drop_and_restore_link")
        time.sleep(0.5)  # an executor that is slow to notice leaves the library time to try

    after_setting_off(cell.connection, mock, cut)
    with pytest.raises(FaultError, match="link to the UR"):
        cell.arm.execute(turn(cell.start, TURN))
    with pytest.raises(FaultError, match="link to the UR"):
        cell.arm.execute(turn(mock("plant.world.joints"), TURN))

    assert [mock("arm.visits")] == visits
    assert mock("plant.commands").count("take control") == 1
    assert_stopped_short(mock, cell.start)


def test_what_waited_in_a_pulled_cable_moves_nothing_when_it_is_plugged_in(cell, mock):
    after_setting_off(cell.connection, mock, lambda: mock("arm.unplug"))
    with pytest.raises(FaultError, match="link to the"):
        cell.arm.execute(turn(cell.start, TURN))
    assert until(lambda: mock("plant.stopped_by"), "the arm to stop") == "watchdog"
    stopped = mock("plant.world.joints")
    mock("arm.plug_in")

    assert_stopped_short(mock, cell.start)
    assert np.allclose(mock("plant.world.joints"), stopped, atol=1e-4)


def test_the_arm_does_not_go_on_when_a_safeguard_is_reset(cell, mock):
    after_setting_off(cell.connection, mock, lambda: mock("arm.safeguard_stop"))
    with pytest.raises(FaultError, match="safeguard stop"):
        cell.arm.execute(turn(cell.start, TURN))
    mock("arm.reset_safety")
    assert_stopped_short(mock, cell.start)


def test_the_stream_stops_when_the_executor_hangs(cell, mock):
    def hang():
        until(lambda: mock("plant.stopped_by"), "the arm to stop")

    after_setting_off(cell.connection, mock, hang)
    with pytest.raises(FaultError, match="executor stalled"):
        cell.arm.execute(turn(cell.start, TURN))
    assert_stopped_short(mock, cell.start)
