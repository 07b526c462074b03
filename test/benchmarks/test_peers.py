"""The peers, against the scores that their released weights are known to have."""

import numpy as np
import pytest

pytest.importorskip("torch")

from peers import GgCnn, GrConvNet
from peers.detectors import Unfiltered
from table_scenes import box, frame_of, looking_at_origin

from grasp_core.grasp import lift
from grasp_core.gripper import load_gripper
from grasp_core.shapes import Volume
from grasp_learning.data import read_folder
from grasp_perception import load_detector


@pytest.fixture(autouse=True)
def weights(data, monkeypatch):
    monkeypatch.setenv("GRASP_DATA", str(data))


@pytest.mark.parametrize(("kind", "onnx", "right"), [(GgCnn, False, 28), (GrConvNet, True, 39)])
def test_the_best_rectangle_is_right_in_as_many_cornell_frames_as_is_known(data, kind, onnx, right):
    peer, hits = kind(load_gripper("robotiq_2f85"), onnx), 0
    for example in read_folder(data / "cornell").examples:
        rgb, depth = example.images()
        middle = np.mean([grasp.corners for grasp in example.grasps], axis=(0, 1))
        found = peer.in_crop(rgb, np.nan_to_num(depth).astype(np.float32), middle)
        hits += any(best.matches(grasp) for best in found[:1] for grasp in example.grasps)
    assert hits == right


@pytest.mark.parametrize("filtered", [True, False])
def test_a_peers_rectangle_becomes_a_grasp_across_a_bar(filtered):
    camera, bar = looking_at_origin(0.7), box((0.12, 0.03, 0.03), 0.06, -0.04, yaw=0.5)
    workspace = Volume(min=(-0.2, -0.2, 0), max=(0.2, 0.2, 0.3))
    detector = Unfiltered(GgCnn(load_gripper("robotiq_2f85")), workspace)
    if filtered:
        detector = load_detector("peers:GgCnn", workspace=workspace)
    best = lift(detector.detect(frame_of([bar], camera)).grasps[0], camera)
    on_bar = bar.pose.inverse() @ best.pose
    assert (np.abs(on_bar.position) < (0.06, 0.012, 0.02)).all()
    assert abs(on_bar.rotation[1, 0]) > 0.9 and best.opening > 0.03
