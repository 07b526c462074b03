"""The shipped weights on simulated stacks and real cartons, and the plane fit on exact depth."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from real_frames import real_frames
from simulated_frames import captured, placing, with_depth
from table_scenes import CAMERA, box, frame_of, looking_at_origin

from grasp_core import Pose
from grasp_core.grasp import lift
from grasp_perception import load_detector
from grasp_perception.parcels.faces import fit_face
from grasp_sim.cartons import carton
from grasp_sim.items import Item, Solid

# The upper faces in the frame of real cartons, as left, top, right and bottom. Model-labelled.
REAL_FACES = [
    (168, 237, 222, 303),
    (224, 241, 278, 318),
    (283, 245, 340, 322),
    (342, 263, 435, 319),
    (440, 271, 537, 328),
    (125, 306, 220, 446),
    (239, 326, 335, 385),
    (339, 326, 438, 388),
    (443, 333, 553, 395),
    (234, 391, 330, 448),
    (334, 398, 436, 455),
    (454, 402, 560, 465),
]


def picks(sizes, poses, detector="parcel"):
    rng = np.random.default_rng(3)
    items = [carton(np.array(size), (0.72, 0.56, 0.4), rng) for size in sizes]
    cell, frame, truth = captured(items=items, arrange=placing(*poses), objects="parcels")
    found = load_detector(detector, "suction", cell.workspace).detect(frame)
    return [lift(grasp, frame.base_from_camera).pose for grasp in found.grasps], truth


@pytest.mark.parametrize("detector", ["parcel", "planar"])
def test_the_cup_meets_the_middle_of_a_leaning_face_along_its_normal(detector):
    found, [(_, true)] = picks(
        [(0.2, 0.14, 0.06)], [Pose.from_rpy((0, 0, 0.07), (0, 0.4, 1))], detector
    )
    assert found[0].position == pytest.approx(true.apply((0, 0, 0.03)), abs=0.012)
    assert found[0].rotation[:, 2] @ -true.rotation[:, 2] > np.cos(
        0.05 if detector == "parcel" else 0.15
    )


def test_a_parcel_with_another_on_its_corner_is_left_for_later():
    sizes = [(0.24, 0.2, 0.08), (0.09, 0.07, 0.05), (0.1, 0.1, 0.04)]
    places = [(0, 0, 0.04), (0.075, 0.065, 0.105), (0, -0.19, 0.02)]
    found, truth = picks(sizes, map(Pose.from_rpy, places))
    expected = [
        pose.apply((0, 0, size[2] / 2)) for size, (_, pose) in zip(sizes, truth, strict=True)
    ]
    assert np.array([pose.position for pose in found]) == pytest.approx(
        np.array(expected[1:]), abs=0.005
    )


@pytest.mark.parametrize("flat", [True, False])
def test_an_unknown_thing_on_a_parcel_is_taken_off_if_the_cup_fits_and_else_both_stay(flat):
    parcel = carton(np.array([0.24, 0.2, 0.08]), (0.72, 0.56, 0.4), np.random.default_rng(3))
    shape = Solid(box=(0.07, 0.06 if flat else 0.02, 0.05))
    items = [parcel, Item("load", 0.1, solids=(shape,), color=(0.8, 0.1, 0.4))]
    poses = Pose.from_rpy((0, 0, 0.04)), Pose.from_rpy((0.06, 0.05, 0.105))
    cell, frame, truth = captured(items=items, arrange=placing(*poses), objects="parcels")
    grasps = load_detector("parcel", "suction", cell.workspace).detect(frame).grasps
    assert bool(grasps) == flat
    for grasp in grasps:
        position = lift(grasp, frame.base_from_camera).pose.position
        assert position == pytest.approx(truth[1][1].apply((0, 0, 0.025)), abs=0.015)


def test_a_parcel_whose_load_gives_no_depth_is_left_too():
    rng, sizes = np.random.default_rng(3), np.array([(0.24, 0.2, 0.08), (0.08, 0.07, 0.05)])
    poses = Pose.from_rpy((0, 0, 0.04)), Pose.from_rpy((0.06, 0.05, 0.105))
    items = [carton(size, (0.72, 0.56, 0.4), rng) for size in sizes]
    cell, frame, _ = captured(items=items, arrange=placing(*poses), objects="parcels")
    blank = with_depth(
        frame, frame.depth * (frame.depth > frame.depth[frame.depth > 0].min() + 0.035)
    )
    found = load_detector("parcel", "suction", cell.workspace).detect(blank)
    assert not found.grasps and found.rejected["top not seen"]


def test_a_mask_reaches_any_of_many_parcels():
    places = [(x, y, 0.02) for x in np.arange(-1.5, 2) * 0.11 for y in np.arange(-2, 3) * 0.11]
    rng = np.random.default_rng(3)
    items = [carton(np.array([0.09, 0.08, 0.04]), (0.72, 0.56, 0.4), rng) for _ in places]
    cell, frame, truth = captured(
        items=items, arrange=placing(*map(Pose.from_rpy, places)), objects="parcels"
    )
    detector = load_detector("parcel", "suction", cell.workspace)
    for _, pose in truth[::3]:
        top = (frame.base_from_camera.inverse() @ pose).apply((0, 0, 0.02))
        middle = np.rint(frame.intrinsics.project(top)[0]).astype(int).tolist()
        (grasp,) = detector.detect(
            frame, cv2.circle(np.zeros((480, 640)), middle, 25, 1, -1)
        ).grasps
        assert grasp.pose.position == pytest.approx(top, abs=0.006)
        assert grasp.reach == pytest.approx(np.hypot(0.045, 0.04), abs=0.008)


def test_flush_parcels_are_picked_apart_and_not_on_their_seam():
    found, truth = picks(
        [(0.16, 0.11, 0.07)] * 2, [Pose.from_rpy((0, y, 0.035)) for y in (-0.056, 0.056)]
    )
    expected = np.array([pose.apply((0, 0, 0.035)) for _, pose in truth])
    found = np.array(sorted((pose.position for pose in found), key=lambda xyz: xyz[1]))
    assert found == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(("objects", "scene"), [("pipes", 0), ("tools", 2), ("household", 2)])
def test_other_objects_give_no_grasp(objects, scene):
    cell, frame, _ = captured(scene, objects=objects, layout="scatter", n=6)
    assert not load_detector("parcel", "suction", cell.workspace).detect(frame).grasps


@given(st.floats(0, 0.6), st.floats(-1.5, 1.5), st.floats(0.5, 1.2))
def test_the_plane_fit_is_not_tipped_by_what_lies_on_the_face(tilt, yaw, distance):
    camera, parcel = looking_at_origin(distance, tilt), box((0.2, 0.15, 0.05), yaw=yaw)
    frame = frame_of([parcel, box((0.05, 0.05, 0.09), 0.04, 0.02)], camera)
    top = parcel.half_extents * [(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)]
    face = fit_face(CAMERA.project((camera.inverse() @ parcel.pose).apply(top)), frame)
    assert camera.apply(face.middle) == pytest.approx((0, 0, 0.05), abs=0.001)
    assert camera.rotation @ face.normal == pytest.approx((0, 0, 1), abs=0.02)
    assert 0.6 < face.flat < 0.95


def test_no_face_comes_from_a_twisted_outline_or_without_depth():
    frame, square = frame_of([]), np.array([(100, 100), (200, 100), (200, 200), (100, 200)])
    assert fit_face(square, frame) and not fit_face(square[[0, 2, 1, 3]], frame)
    assert not fit_face(
        square, with_depth(frame, cv2.rectangle(frame.depth, (90, 90), (210, 210), 0, -1))
    )


def test_the_five_best_picks_on_real_cartons_lie_well_inside_five_faces(data):
    (frame,) = real_frames(data, "cartons")
    grasps = load_detector("parcel", "suction").detect(frame).grasps[:5]
    low, high = np.hsplit(np.array(REAL_FACES), 2)
    pixels = frame.intrinsics.project([grasp.pose.position for grasp in grasps])
    off_middle = np.abs((pixels[:, None] - (low + high) / 2) / (high - low)).max(axis=2)
    assert len(set(off_middle.argmin(axis=1))) == 5 and off_middle.min(axis=1).max() < 0.15
