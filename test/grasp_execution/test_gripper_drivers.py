"""What is particular to one gripper driver or another."""

import pytest
from mocks.cell_files import write_cell
from mocks.robotiq import crc

from grasp_core.errors import FaultError
from grasp_core.gripper import load_gripper
from grasp_execution.grippers import connect_gripper


@pytest.fixture
def start(mock, connect, tmp_path):
    def start(arm, driver, wiring=(), **changes):
        path = write_cell(tmp_path, arm, driver, wiring, **changes)
        mock("load", path)
        connection = connect(path)
        return connection, connect_gripper(connection)

    return start


def test_the_mocks_checksum_is_that_of_robotiqs_own_example():
    assert crc(bytes.fromhex("09 10 03 E8 00 03 06 09 00 00 FF FF FF")) == bytes.fromhex("42 29")


def test_the_2f140_opens_as_far_as_its_data_sheet_says():
    model = load_gripper("robotiq_2f140")
    assert model.max_opening == pytest.approx(0.14, abs=0.001)
    assert model.opening_at(model.closed) < 0.002


@pytest.mark.parametrize(
    # 40 N of 20 to 235 N, and of 10 to 125 N; each file has the data sheet's top speed.
    ("model", "force"),
    [("robotiq_2f85", 24), ("robotiq_2f140", 67)],
)
def test_modbus_closes_with_the_files_force_and_rides_out_a_garbled_reply(
    start, mock, model, force
):
    _, gripper = start("motoros2", "modbus", gripper=model)
    gripper.close()
    frame = bytes.fromhex("09 10 03 E8 00 03 06 09 00 00 FF FF") + bytes([force])
    assert mock("gripper.last_write")[:-2] == frame

    mock("gripper.garble_one_reply")
    assert not gripper.holding()
    assert not gripper.holding()
    assert mock("gripper.activations") == 1


def test_a_gripper_that_is_active_already_is_not_swept_open(start, mock):
    _, gripper = start("ur_rtde", "urcap")
    mock("gripper.write", {"ACT": 1})
    mock("plant.reach_cube")
    mock("plant.advance", 0.3)
    gripper.close()
    assert gripper.holding()
    assert mock("gripper.activations") == 1


@pytest.mark.parametrize(
    ("arm", "driver", "fault", "cause"),
    [
        ("motoros2", "modbus", "drop_link", "does not answer"),
        ("motoros2", "modbus", "lose_power", "lost its activation"),
        ("ur_rtde", "urcap", "drop_link", "does not answer"),
        ("ur_rtde", "urcap", "become_unreadable", "cannot read it"),
    ],
)
def test_a_robotiqs_trouble_is_noticed_between_commands(start, mock, arm, driver, fault, cause):
    connection, gripper = start(arm, driver)
    gripper.open(0.08)
    commands = mock("plant.commands")
    mock(f"gripper.{fault}")
    with pytest.raises(FaultError, match=cause):
        connection.pause(30)
    with pytest.raises(FaultError, match=cause):
        gripper.close()
    assert mock("plant.commands") == commands


def test_without_a_sensor_a_grip_is_taken_on_trust_and_a_blow_off_is_a_pulse(start, mock):
    wiring = {"close_output": 10010, "open_output": 10011, "delay": 0.05}
    _, gripper = start("motoros2", "motoros2_io", wiring, gripper="suction")
    gripper.close()
    assert gripper.holding()
    assert mock("wiring.outputs") == {10010}
    gripper.open(0)
    assert mock("wiring.outputs") == set()


def test_an_address_that_motoros2_cannot_write_is_named(start):
    _, gripper = start("motoros2", "motoros2_io", {"close_output": 5}, gripper="suction")
    with pytest.raises(FaultError, match="signal 5: that address cannot be written"):
        gripper.close()
