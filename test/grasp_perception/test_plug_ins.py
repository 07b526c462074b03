import json

import numpy as np
import pytest
from table_scenes import box, frame_of

from grasp_core import saved_frame
from grasp_core.errors import InputError
from grasp_core.shapes import Volume
from grasp_perception import load_detector

FRAME = frame_of([box((0.03, 0.1, 0.04))])
MODULE = """
import numpy as np
from grasp_core import Detection, Grasp

class Mine:
    {init}
    def propose(self, view):
        {body}
"""
INIT = "def __init__(self, gripper): print('Hello')"
ONE = "return Detection([Grasp(view.heights.from_above((0, 0), 0.035, 0), 0.06, 1, 0.03)])"


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Writes a detector into the current folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write(body, init=INIT):
        (tmp_path / f"{tmp_path.name}.py").write_text(MODULE.format(init=init, body=body))
        return f"{tmp_path.name}:Mine"

    return write


@pytest.mark.parametrize(
    ("body", "init", "cause"),
    [
        ("return []", INIT, "Mine.propose must return Detection"),
        ("return Detection([(1, 2)])", INIT, "Mine.propose must return Detection"),
        ("Grasp(np.eye(4), 0.05, 1)", INIT, "Pose.from_matrix"),
        (ONE, "", r"needs an __init__\(self, gripper\)"),
    ],
)
def test_a_common_slip_names_the_contract(plug_in, body, init, cause):
    with pytest.raises(InputError, match=cause):
        load_detector(plug_in(body, init)).detect(FRAME)


@pytest.mark.parametrize("grid", ["heights.ceiling", "heights.surface", "targets"])
def test_a_detector_cannot_change_what_the_filter_checks_against(plug_in, grid):
    with pytest.raises(ValueError, match="read-only"):
        load_detector(plug_in(f"view.{grid}[:] = 0")).detect(FRAME)


def test_one_in_the_current_folder_is_found_and_its_prints_leave_the_json_whole(
    plug_in, grasp, tmp_path
):
    workspace = Volume(min=(-0.15, -0.15, 0), max=(0.15, 0.15, 0.2))
    saved_frame.write(tmp_path / "frame.npz", FRAME, workspace)
    done = grasp("detect", "frame.npz", "--detector", plug_in(ONE), "--json")
    (found,) = json.loads(done.stdout)["grasps"]
    assert FRAME.base_from_camera.apply(found["position"]) == pytest.approx(np.array([0, 0, 0.035]))
    assert "Hello" in done.stderr
