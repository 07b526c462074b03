import json

import numpy as np
import pytest
from hand_eye_scenes import CAMERA, CHARUCO, render, scene
from PIL import Image

from calibration.recording import Recording
from calibration.saved import load_calibration
from grasp_core import Pose

REAL_BOARD = "charuco:5x7:0.036195:0.018256:DICT_6X6_250"
TRUTH = scene("wrist", 10, arm_noise=(0, 0))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    recording = Recording(tmp_path_factory.mktemp("recorded"), CAMERA)
    for placed, pose in zip(TRUTH.camera_from_boards, TRUTH.poses, strict=True):
        recording.append(render(CHARUCO, placed), pose)
    recording.append(np.zeros((480, 640), np.uint8), TRUTH.poses[0])
    return recording.folder


def report(run):
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_rendered_images_give_the_true_pose_a_file_and_a_picture(grasp, recorded, tmp_path):
    found = report(grasp("calibrate", recorded, "--mount", "Wrist", "--board", CHARUCO, "--json"))
    metres, radians = TRUTH.error(Pose.from_quaternion(found["position"], found["quaternion"]))
    assert metres < 0.001 and radians < np.radians(0.1)
    assert (len(found["used"]), found["rejected"]) == (10, ["010.png"])
    assert list(load_calibration(tmp_path / "calibration.yaml").position) == found["position"]
    assert Image.open(tmp_path / found["picture"]).size == (1200, 800)


def test_a_refusal_is_one_line_and_leaves_the_old_file_alone(grasp, recorded, tmp_path):
    (tmp_path / "calibration.yaml").write_text("old")
    run = grasp("calibrate", recorded, "--mount", "fixed", "--board", CHARUCO, "--json")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert "mounting" in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_board_writes_a_pdf_into_a_folder(grasp, tmp_path):
    assert "A4" in grasp("board", "chessboard:10x7:0.025", "--out", tmp_path).stdout
    assert (tmp_path / "board.pdf").read_bytes().startswith(b"%PDF")


def test_the_real_images(grasp, data):
    folder = data / "handeye/charuco_fixed_camera"
    found = report(grasp("calibrate", folder, "--mount", "fixed", "--board", REAL_BOARD, "--json"))
    assert found["holdout_px"] <= 2.5
    assert found["position"] == pytest.approx((-0.018, 1.269, 0.286), abs=0.003)
    # Whether image 02 shows enough corners depends on OpenCV's version.
    assert len(found["used"]) + len(found["rejected"]) == 16
    assert all("02" in name for name in found["rejected"])


def test_the_real_streams(grasp, data):
    folder = data / "handeye/pose_streams_wrist_camera"
    found = report(grasp("calibrate", folder, "--mount", "wrist", "--json"))
    assert found["rms_mm"] <= 4.1
    assert found["clock_offset_s"] == pytest.approx(-0.02, abs=0.01)
