from dataclasses import replace

import numpy as np
import pytest
from hand_eye_scenes import CAMERA, CHARUCO, render, scene

from calibration.recording import Recording, read_recording
from grasp_core.errors import InputError

TRUTH = scene(count=3)
IMAGES = [render(CHARUCO, placed) for placed in TRUTH.camera_from_boards]


@pytest.fixture
def recording(tmp_path):
    recording = Recording(tmp_path / "set", CAMERA)
    for image, pose in zip(IMAGES, TRUTH.poses, strict=True):
        recording.append(np.dstack([image] * 3), pose)
    return recording


def names(recording):
    return [sample.name for sample in read_recording(recording.folder, CHARUCO)[0]]


def test_what_is_recorded_reads_back(recording):
    samples, intrinsics = read_recording(recording.folder, CHARUCO)
    assert intrinsics == CAMERA
    for sample, pose, placed in zip(samples, TRUTH.poses, TRUTH.camera_from_boards, strict=True):
        np.testing.assert_allclose(sample.base_from_tool.as_matrix(), pose.as_matrix(), atol=1e-8)
        expected = CAMERA.project(placed.apply(CHARUCO.points[sample.corners.ids]))
        np.testing.assert_allclose(sample.corners.pixels, expected, atol=0.5)


def test_undo_keeps_the_image_and_its_name_is_not_used_again(recording):
    assert recording.undo() == "002.png"
    Recording(recording.folder, CAMERA).append(IMAGES[0], TRUTH.poses[0])
    assert names(recording) == ["000.png", "001.png", "003.png"]
    assert (recording.folder / "undone/002.png").exists()


def test_undo_stops_at_an_empty_set(recording):
    for _ in range(3):
        recording.undo()
    assert names(recording) == []
    with pytest.raises(InputError, match="no sample"):
        recording.undo()


def test_a_crash_between_image_and_table_loses_no_earlier_sample(recording):
    (recording.folder / "003.png").write_bytes(b"an image that no row names")
    (recording.folder / ".base_from_tool.csv.1.partial").write_text("image,x,y")
    Recording(recording.folder, CAMERA).append(IMAGES[0], TRUTH.poses[0])
    assert names(recording) == ["000.png", "001.png", "002.png", "004.png"]


def test_another_camera_cannot_join_a_set(recording):
    with pytest.raises(InputError, match="other intrinsics"):
        Recording(recording.folder, replace(CAMERA, fx=600))
    with pytest.raises(InputError, match="320 x 240"):
        recording.append(IMAGES[0][::2, ::2], TRUTH.poses[0])


def test_lost_and_cut_off_images_are_named_and_letter_case_is_forgiven(recording):
    folder = recording.folder
    (folder / "000.png").unlink()
    (folder / "001.png").write_bytes((folder / "001.png").read_bytes()[:5000])
    (folder / "002.png").rename(folder / "002.PNG")
    (folder / "base_from_tool.csv").rename(folder / "Base_From_Tool.CSV")
    lost, cut, renamed = read_recording(folder, CHARUCO)[0]
    assert "No such file" in lost.problem
    assert "cut off" in cut.problem
    assert renamed.corners


def test_an_image_listed_twice_is_refused(recording):
    table = recording.folder / "base_from_tool.csv"
    table.write_text(table.read_text().replace("002.png", "000.png"))
    with pytest.raises(InputError, match=r"line 4: 000\.png is listed twice"):
        names(recording)


def test_the_wrong_dictionary_names_the_right_family(recording):
    with pytest.raises(InputError, match=r"dictionary looks wrong.*DICT_4X4"):
        read_recording(recording.folder, replace(CHARUCO, dictionary="DICT_5X5_100"))
