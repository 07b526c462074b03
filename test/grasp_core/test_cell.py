import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.files import config_dir

SHIPPED = (config_dir() / "cells/sim_ur5.yaml").read_text()
REAL = SHIPPED.replace("simulated: true", "payload: {mass: 1, center: [0, 0, 0.06]}")


def written(folder, content):
    path = folder / "cell.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    "path", sorted((config_dir() / "cells").iterdir()), ids=lambda path: path.stem
)
def test_every_shipped_cell_loads(path):
    assert load_cell(path.stem).simulated == path.stem.startswith("sim_")


@pytest.mark.parametrize(
    "content",
    [
        SHIPPED.replace("\n", "\r\n"),
        SHIPPED.encode("utf-8-sig"),
        SHIPPED.encode("utf-16"),
        "---\n" + SHIPPED.replace("\n", "  \n\n"),
        SHIPPED.replace("mount: wrist", "Mount: Wrist").replace("speed:", "SPEED:"),
        SHIPPED.replace("0.011", "1.1e-2"),
    ],
    ids=["crlf", "bom", "utf-16", "blank lines", "letter case", "exponent"],
)
def test_a_file_as_people_save_it_gives_the_same_cell(tmp_path, content):
    assert load_cell(written(tmp_path, content)).model_dump() == load_cell("sim_ur5").model_dump()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("speed:", "sped:", "No key 'sped'. Choose from"),
        ("robot: ur5", "robot: ur6", "No robot 'ur6'. Choose from: ma2010, ur5"),
        ("robot: ur5", "robot: ur5\nrobot: ma2010", "duplicate key"),
        ("[0, 0, 0.011]", "[0, 0, 11]", "lengths are in metres"),
        ("[0, 0, 0.011]", "[0, 0, 0,011]", "tool_offset.xyz"),
        ("[0, 0, 0.011]", "[0, 0, .nan]", "finite"),
        ("3.1416, 0, -1.5708", "180, 0, -90", "angles are in radians"),
        ("acceleration: 10", "acceleration: 11", "speed.acceleration"),
        ("min: [0.25, -0.2, 0]", "min: [0.25, -0.2, -0.05]", "the table's top"),
        ("drop: {xyz: [0.1,", "drop: {xyz: [0.4,", "over the bin"),
        ("simulated: true", "simulated: false", "payload"),
        ("simulated: true", "simulated: true\ncamera: {driver: pyrealsense2}", "real device"),
        ("robot: ur5", "robot: ur5\nseed: 2027-13-45", "not readable"),
        (SHIPPED, "", "one set of"),
        (SHIPPED, "[" * 5000, "cell.yaml"),
        (SHIPPED, "#" * 300_000, "larger than the limit"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_named_in_one_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        load_cell(written(tmp_path, SHIPPED.replace(old, new)))
    assert "\n" not in str(caught.value)


@given(st.integers(0, len(SHIPPED)), st.binary(max_size=4))
def test_damage_gives_a_cell_or_an_input_error(tmp_path_factory, place, junk):
    content = SHIPPED.encode()[:place] + junk + SHIPPED.encode()[place + 3 :]
    try:
        assert load_cell(written(tmp_path_factory.mktemp("cell"), content)).n == 8
    except InputError as error:
        assert "\n" not in str(error)


def test_a_real_cell_is_slow_by_default_and_needs_a_calibration(tmp_path):
    cell = load_cell(written(tmp_path, re.sub("speed:.*", "", REAL)))
    assert (cell.speed.tool, cell.speed.approach) == (0.25, 0.05)
    cell.require_own_file()
    with pytest.raises(InputError, match="needs a calibration"):
        cell.require_calibration()


def test_a_shipped_real_cell_does_not_move_an_arm():
    with pytest.raises(InputError, match="cell file of its own"):
        load_cell("ur5_pneumatic").require_own_file()


def test_an_arm_does_not_move_on_a_recording(tmp_path, grasp):
    path = written(tmp_path, REAL + "camera: {driver: pyrealsense2, recording: old.bag}\n")
    for command in (["trial"], ["calibrate", "--live"]):
        done = grasp(*command, "--cell", path)
        assert done.returncode == 2 and "never moves on a recording" in done.stderr


def test_files_are_found_beside_the_cell(tmp_path):
    robot = (config_dir() / "robots/ur5.yaml").read_text().replace("name: ur5", "name: mine")
    (tmp_path / "arm.yaml").write_text(robot)
    content = SHIPPED.replace("robot: ur5", "robot: arm.yaml\ncalibration: eye.yaml")
    cell = load_cell(written(tmp_path, content))
    assert (cell.arm_model.name, cell.calibration) == ("mine", str(tmp_path / "eye.yaml"))
