"""The shared filter, as a plug-in detector meets it."""

import numpy as np
import pytest
from table_scenes import CAMERA, box, frame_of, looking_at_origin

from grasp_core import Detection, Frame, Grasp, Pose
from grasp_core.errors import InputError
from grasp_core.grasp import lift
from grasp_core.shapes import Volume
from grasp_perception import load_detector

WORKSPACE = Volume(min=(-0.15, -0.15, 0), max=(0.15, 0.15, 0.3))
BAR = box((0.03, 0.1, 0.04))
PLUG_IN = """
class Fixed:
    grasp = None
    def __init__(self, gripper): pass
    def propose(self, view): return self.grasp
"""


@pytest.fixture
def judge(tmp_path, monkeypatch):
    (tmp_path / "fixed_plug_in.py").write_text(PLUG_IN)
    monkeypatch.syspath_prepend(tmp_path)
    from fixed_plug_in import Fixed

    detector = load_detector("fixed_plug_in:Fixed", workspace=WORKSPACE)

    def verdict(frame, xyz=(0, 0, 0.03), tilt=0.0, opening=0.05):
        grasp = Grasp(Pose.from_rpy(xyz, (np.pi + tilt, 0, 0)), opening, 0.5, width=0.03)
        Fixed.grasp = Detection([lift(grasp, frame.base_from_camera.inverse())])
        result = detector.detect(frame)
        return "passes" if result.grasps else next(iter(result.rejected))

    return verdict


@pytest.mark.parametrize(
    ("neighbours", "grasp", "expected"),
    [
        ([], {}, "passes"),
        ([], {"tilt": 0.5, "xyz": (0, 0, 0.035)}, "passes"),
        ([], {"opening": 0.09}, "too wide"),
        ([], {"tilt": 1.5}, "approach too flat"),
        ([], {"xyz": (0.17, 0, 0.03)}, "outside the workspace"),
        ([], {"xyz": (0, 0, 0.02)}, "hits the table"),
        ([], {"xyz": (0, 0, 0.08)}, "nothing between the fingers"),
        ([], {"xyz": (0.015, 0, 0.03)}, "hits an object"),
        ([box((0.02, 0.1, 0.04), 0.04)], {}, "hits an object"),
        ([box((0.01, 0.03, 0.03), 0.055)], {}, "passes"),  # under the finger's slanted back
        ([box((0.01, 0.03, 0.09), 0.06)], {}, "hits an object"),  # the knuckle meets it
    ],
)
def test_each_reason(judge, neighbours, grasp, expected):
    assert judge(frame_of([BAR, *neighbours]), **grasp) == expected


def test_a_tilted_approach_is_checked_along_its_whole_way(judge):
    """The gripper's body ends short of the wall, but comes in through it."""
    grasp = {"tilt": 1.0, "xyz": (0, 0.06, 0.035)}
    bar = box((0.03, 0.06, 0.05), 0, 0.06)
    assert judge(frame_of([bar]), **grasp) == "passes"
    assert (
        judge(frame_of([bar, box((0.1, 0.02, 0.2), 0, -0.14)], looking_at_origin(0.9)), **grasp)
        == "hits an object"
    )


def test_a_finger_does_not_go_where_the_camera_had_no_reading(judge):
    frame = frame_of([BAR])
    depth = frame.depth.copy()
    depth[215:265, 343:380] = 0
    assert judge(Frame(frame.rgb, depth, CAMERA, frame.base_from_camera)) == "enters unseen space"


@pytest.mark.parametrize(
    ("name", "gripper", "message"),
    [
        ("pmm", "robotiq_2f85", "No detector 'pmm'. Choose from: antipodal"),
        ("absent:Thing", "robotiq_2f85", "Cannot load"),
        (".x:Y", "robotiq_2f85", "module:Class"),
        ("pathlib:Path", "robotiq_2f85", "not a detector"),
        ("antipodal", "suction", "planar with suction"),
        ("planar", "pneumatic", "planar with suction"),
        ("dope", "suction", "dope, ppm or roi with fingers"),
        ("parcel", "robotiq_2f85", "parcel or planar with suction"),
    ],
)
def test_a_wrong_detector_is_refused(name, gripper, message):
    with pytest.raises(InputError, match=message):
        load_detector(name, gripper)


def test_the_cup_goes_to_the_middle_of_a_flat_top():
    camera = looking_at_origin()
    frame = frame_of([box((0.07, 0.07, 0.05), 0.05), box((0.012, 0.1, 0.07), -0.08)], camera)
    grasps = [
        lift(grasp, camera) for grasp in load_detector("planar", "suction").detect(frame).grasps
    ]
    assert grasps[0].pose.position == pytest.approx((0.05, 0, 0.05), abs=0.004)
    assert grasps[0].pose.rotation[:, 2] == pytest.approx((0, 0, -1), abs=0.01)
    assert all(grasp.pose.position[0] > 0 for grasp in grasps)
