from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hand_eye_scenes import CAMERA, CHARUCO, scene

from calibration.saved import Calibration, load_calibration, save_calibration
from calibration.solver import solve
from grasp_core import Pose
from grasp_core.errors import InputError
from grasp_core.files import read_yaml

EASY = """\
parameters:
  name: cell
  calibration_type: eye_on_base
  robot_base_frame: base_link
  robot_effector_frame: tool0
  tracking_base_frame: camera_link
  tracking_marker_frame: board
  freehand_robot_movement: true
  move_group_namespace: /
  move_group: manipulator
transform:
  translation: {x: 1.0, y: 1.0e-05, z: 0.5}
  rotation: {x: 0.0, y: 0.0, z: 1.0, w: 0.0}
"""
LINK_FROM_OPTICAL = Pose.from_rpy((0, 0.015, 0), (-np.pi / 2, 0, -np.pi / 2))
FRAMES = {"optical": Pose.identity(), "camera_link": LINK_FROM_OPTICAL}


def calibrated(**options):
    solution = solve(scene(count=25).samples, CHARUCO, CAMERA, "wrist", **options)
    return Calibration.of(solution, base_frame="base", tool_frame="tool0", optical_frame="optical")


@pytest.fixture
def easy(tmp_path):
    path = tmp_path / "cell.calib"
    path.write_text(EASY)
    return path


@pytest.mark.parametrize("refine", [False, True])
def test_the_file_keeps_frames_date_errors_and_refined_intrinsics(tmp_path, refine):
    calibration = calibrated(refine_intrinsics=refine)
    save_calibration(calibration, tmp_path / "new/hand_eye.yaml")
    loaded = load_calibration(tmp_path / "new/hand_eye.yaml")
    assert loaded == calibration
    assert (loaded.parent_frame, loaded.errors.used) == ("tool0", 25)
    assert (loaded.intrinsics is not None) == refine
    assert datetime.now(UTC) - loaded.date < timedelta(hours=1)


def test_every_earlier_file_is_kept(tmp_path):
    path, calibration = tmp_path / "hand_eye.yaml", calibrated()
    path.write_text("first")
    assert save_calibration(calibration, path).read_text() == "first"
    assert load_calibration(save_calibration(calibration, path)) == calibration
    assert (tmp_path / "hand_eye.1.yaml").read_text() == "first"


def test_a_calib_file_of_the_link_frame_gives_the_optical_frame(easy):
    optical = load_calibration(easy).parent_from_optical("fixed", "base_link", FRAMES)
    np.testing.assert_allclose(optical.position, (1, -0.01499, 0.5))
    np.testing.assert_allclose(optical.rotation[:, 2], (-1, 0, 0), atol=1e-12)  # it looks back
    np.testing.assert_allclose(optical.rotation[:, 1], (0, 0, -1), atol=1e-12)  # rows go down


def test_a_calib_file_is_written_as_it_was_read_and_pyyaml_agrees(easy):
    yaml = pytest.importorskip("yaml")
    save_calibration(load_calibration(easy), easy)
    assert yaml.safe_load(easy.read_text()) == yaml.safe_load(EASY)


def test_writing_for_the_link_frame_keeps_the_optical_pose(tmp_path):
    calibration, path = calibrated(), tmp_path / "wrist.calib"
    save_calibration(calibration.for_frame("camera_link", LINK_FROM_OPTICAL), path)
    assert read_yaml(path)["parameters"]["calibration_type"] == "eye_in_hand"
    optical = load_calibration(path).parent_from_optical("wrist", "tool0", FRAMES)
    np.testing.assert_allclose(optical.as_matrix(), calibration.pose.as_matrix(), atol=1e-12)


def test_a_calib_file_cannot_drop_refined_intrinsics(tmp_path):
    with pytest.raises(InputError, match="refined intrinsics"):
        save_calibration(calibrated(refine_intrinsics=True), tmp_path / "wrist.calib")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (("wrist", "tool0", FRAMES), "for a fixed camera"),
        (("fixed", "base", FRAMES), "in base_link"),
        (("fixed", "base_link", {"optical": Pose.identity()}), "places camera_link"),
    ],
)
def test_a_calibration_for_other_frames_is_refused(easy, cell, cause):
    with pytest.raises(InputError, match=cause):
        load_calibration(easy).parent_from_optical(*cell)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EASY.replace("x: 1.0", "x: 1000"), "give metres"),
        (EASY.replace("z: 1.0", "z: 0.0"), "length 1"),
        (EASY.replace("z: 0.5", "z: .nan"), "translation.z"),
        (EASY[:-20], "line"),
        ("format_version: 2", "format_version"),
    ],
)
def test_a_faulty_file_names_the_cause(easy, text, cause):
    easy.write_text(text)
    with pytest.raises(InputError, match=cause):
        load_calibration(easy)
