"""What every gripper driver must do, each against its mock, with a cube of 40 mm."""

import pytest
from mocks.cell_files import write_cell
from mocks.plant import CUBE_M
from mocks.rig import until

from grasp_core.errors import FaultError
from grasp_execution.grippers import connect_gripper


def wired(close, open, sensor, **more):
    return {"close_output": close, "open_output": open, "sensor_input": sensor, **more}


# The arm's driver, the gripper's, its file and its wiring.
CELLS = [
    ("action", "action", "robotiq_2f85", {}),
    ("action", "parallel_action", "robotiq_2f140", {"action": "hand/gripper_cmd"}),
    ("motoros2", "modbus", "robotiq_2f85", {}),
    ("ur_rtde", "urcap", "robotiq_2f140", {}),
    ("action", "ur_driver_io", "pneumatic", wired(0, 1, 0, sensor_holding=False)),
    ("action", "ur_driver_io", "suction", wired(16, None, 17)),
    ("ur_rtde", "ur_rtde_io", "pneumatic", wired(None, 9, 3)),
    ("ur_rtde", "ur_rtde_io", "suction", wired(16, 2, 16)),
    ("motoros2", "motoros2_io", "pneumatic", wired(10010, 10011, 20)),
    ("motoros2", "motoros2_io", "suction", wired(10010, None, 20)),
]


@pytest.fixture(params=CELLS, ids=lambda cell: f"{cell[1]}-{cell[2]}")
def connection(request, mock, connect, tmp_path):
    arm, driver, model, wiring = request.param
    path = write_cell(tmp_path, arm, driver, wiring, gripper=model)
    mock("load", path)
    return connect(path)


def settle(mock):
    until(lambda: mock("plant.fingers_still"), "the fingers to stop")


def test_it_opens_grips_holds_lets_go_and_knows_which(connection, mock):
    model = connection.node.cell.gripper_model
    gripper = connect_gripper(connection)
    assert gripper.opening() == pytest.approx(mock("plant.opening") * (not model.cup), abs=0.001)
    assert mock("plant.commands") == []

    gripper.close()
    settle(mock)  # a digital gripper waits a fixed time, which a starved mock overruns
    assert not gripper.holding()
    gripper.open(0.06)
    settle(mock)
    if not model.cup:
        expected = model.max_opening if model.binary else 0.06
        assert mock("plant.opening") == pytest.approx(expected, abs=0.002)
        assert gripper.opening() == pytest.approx(expected, abs=0.002)
        reported = connection.positions(model.joint_names[:1])[0]
        assert model.opening_at(reported) == pytest.approx(expected, abs=0.002)

    mock("plant.reach_cube")
    gripper.close()
    if not model.binary:
        assert mock("plant.opening") == pytest.approx(CUBE_M, abs=0.002)
    settle(mock)
    mock("plant.raise_tool")
    assert mock("plant.lifting")
    assert gripper.holding()

    mock("plant.take_cube_away")
    until(lambda: not gripper.holding(), "the loss to be noticed")
    gripper.open(model.max_opening)
    settle(mock)
    assert mock("plant.world.finger_position") < 0.02 * model.closed
    assert not mock("wiring.both_coils_were_on")


def test_a_fault_is_raised_and_neither_it_nor_the_end_of_the_run_lets_go(connection, mock):
    gripper = connect_gripper(connection)
    mock("plant.reach_cube")
    gripper.close()
    settle(mock)
    mock("plant.raise_tool")

    mock("gripper.fail")
    with pytest.raises(FaultError, match="gripper"):
        gripper.open(0.06)
    commands = mock("plant.commands")
    connection.cleanup.close()

    mock.elapse(0.2)
    assert mock("plant.lifting")
    assert mock("plant.commands") == commands
