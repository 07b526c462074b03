"""The drivers' settings, and the shipped cells, as a user gets them wrong."""

import subprocess
import sys

import pytest
from mocks.cell_files import HOST, write_cell

from grasp_core.cell import load_cell
from grasp_core.errors import FaultError, InputError
from grasp_core.files import config_dir
from grasp_execution.arms import connect_arm
from grasp_execution.grippers import connect_gripper

TEMPLATES = {
    "ma2010_robotiq": (connect_gripper, "gripper_driver.port"),
    "ur5_pneumatic": (connect_arm, "arm_driver.host"),
    "ur5_suction": (connect_gripper, "gripper_driver.close_output"),
}


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_slow_refuses_to_move_and_says_what_to_fill_in(connect, name):
    from grasp_bringup.preflight import check_motion

    cell = load_cell(name, planner="embedded")
    assert (cell.speed.tool, cell.speed.approach) == (0.25, 0.05)
    with pytest.raises(InputError, match="cell file of its own"):
        check_motion(cell)
    connect_device, setting = TEMPLATES[name]
    with pytest.raises(InputError, match=f"Fill in {setting}"):
        connect_device(connect(name))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_copy_of_a_template_has_poses_that_its_arm_reaches(tmp_path, name):
    from grasp_bringup.preflight import check_motion

    (tmp_path / "own.yaml").write_text((config_dir() / f"cells/{name}.yaml").read_text())
    check_motion(load_cell(tmp_path / "own.yaml", planner="embedded"))


@pytest.mark.parametrize(
    ("section", "settings", "message"),
    [
        ("arm_driver", {"type": "rtde"}, "Choose from: action, motoros2, ur_rtde"),
        ("arm_driver", {"host": HOST}, "action has no host"),
        ("arm_driver", {"type": "ur_rtde", "lookahead": 0.01}, "lookahead"),
        ("arm_driver", {"action": "two words"}, "arm_driver.action"),
        ("arm_driver", {"timeout": 60}, "timeout"),
        ("gripper_driver", {"type": "ur_rtde_io", "close_output": 18}, "0 to 17"),
        ("gripper_driver", {"type": "ur_rtde_io", "close_output": True}, "close_output"),
        ("gripper_driver", {"type": "motoros2_io", "close_output": 1, "open_output": 1}, "differ"),
    ],
)
def test_a_wrong_setting_is_refused_on_loading(tmp_path, section, settings, message):
    with pytest.raises(InputError, match=message):
        load_cell(write_cell(tmp_path, "action", "action", **{section: settings}))


@pytest.mark.parametrize(
    ("driver", "changes", "device", "error", "message"),
    [
        ("urcap", {}, connect_arm, FaultError, "Cannot reach the UR controller"),
        ("urcap", {}, connect_gripper, FaultError, "Cannot reach the Robotiq URCap"),
        ("modbus", {}, connect_gripper, FaultError, "Cannot open .*serial"),
        ("urcap", {"robot": "ma2010"}, connect_arm, InputError, "drives a UR"),
        ("urcap", {"gripper": "pneumatic"}, connect_gripper, InputError, "starts with robotiq"),
        ("ur_rtde_io", {}, connect_gripper, InputError, "binary: true"),
        ("parallel_action", {"gripper": "suction"}, connect_gripper, InputError, "not a cup"),
    ],
)
def test_a_device_that_is_absent_or_of_another_kind_is_named(
    connect, tmp_path, driver, changes, device, error, message
):
    with pytest.raises(error, match=message):
        device(connect(write_cell(tmp_path, "ur_rtde", driver, **changes)))


def test_a_missing_library_is_named_with_its_extra(tmp_path):
    script = """
import sys
sys.modules["rtde_receive"] = sys.modules["pymodbus"] = None  # as if not installed
from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_execution.arms.ur_link import open_link
from grasp_execution.grippers.robotiq_links import ModbusLink
cell = load_cell(sys.argv[1])
for connect in (lambda: open_link(cell.arm_driver.host, ""), lambda: ModbusLink(cell)):
    try:
        connect()
    except InputError as error:
        print(error)
"""
    command = [sys.executable, "-c", script, write_cell(tmp_path, "ur_rtde", "modbus")]
    first, second = subprocess.check_output(command, text=True).splitlines()
    assert ".[ur]" in first
    assert ".[modbus]" in second
