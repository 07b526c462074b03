"""A simulated run cannot command a real device."""

import json

import pytest
from mocks.cell_files import HOST, write_cell
from mocks.motions import TURN, turn

from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.files import config_dir
from grasp_execution.arms import connect_arm


def test_a_simulated_trial_sends_nothing_to_real_drivers_in_its_domain(
    mock, grasp, connect, tmp_path
):
    real = write_cell(tmp_path, "action", "action")
    mock("load", real)
    # Even device files that name the real drivers' actions by their absolute names.
    for kind, name in (("robot", "ur5"), ("gripper", "robotiq_2f85")):
        text = (config_dir() / f"{kind}s/{name}.yaml").read_text()
        (tmp_path / f"{kind}.yaml").write_text(text.replace("action: ", "action: /"))

    devices = ("--robot", tmp_path / "robot.yaml", "--gripper", tmp_path / "gripper.yaml")
    done = grasp("trial", "--n", 2, "--planner", "embedded", *devices, "--json")

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["attempts"] >= 1
    assert mock("plant.commands") == []
    # The mock was there to be commanded, by a real cell.
    connection = connect(real)
    arm = connect_arm(connection)
    connection.await_joints()
    arm.execute(turn(arm.joints(), TURN / 40, 0.3))
    assert mock("plant.commands") == ["move"]


@pytest.mark.parametrize(
    "driver",
    [
        {"arm_driver": {"type": "ur_rtde", "host": HOST}},
        {"arm_driver": {"action": "/follow_joint_trajectory"}},
        {"gripper_driver": {"type": "urcap", "host": HOST}},
    ],
)
def test_a_simulated_cell_cannot_name_a_real_driver(driver):
    with pytest.raises(InputError, match="simulated cell cannot name"):
        load_cell("sim_ur5", **driver)
