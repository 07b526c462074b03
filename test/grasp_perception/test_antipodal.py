import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from real_frames import real_frames
from table_scenes import CAMERA, box, frame_of, looking_at_origin

from grasp_core import Frame, image_files
from grasp_core.grasp import lift
from grasp_perception import load_detector

DETECTOR = load_detector("antipodal", gripper="robotiq_2f85")


@settings(max_examples=15)
@given(st.floats(-0.1, 0.1), st.floats(0, np.pi), st.floats(0.015, 0.06), st.booleans())
def test_a_bar_is_held_across_its_middle(x, yaw, width, with_pose):
    camera = looking_at_origin()
    frame = frame_of([box((0.12, width, 0.03), x, 0.02, yaw)], camera, with_pose)
    grasp = lift(DETECTOR.detect(frame).grasps[0], camera)
    closing, _, approach = grasp.pose.rotation.T
    assert grasp.pose.position[:2] == pytest.approx((x, 0.02), abs=0.012)
    assert approach == pytest.approx((0, 0, -1), abs=0.01)
    assert abs(closing @ (np.cos(yaw), np.sin(yaw), 0)) < np.sin(np.radians(12))
    assert width < grasp.opening <= 0.085
    assert grasp.width == pytest.approx(width, abs=0.009)
    assert 0.019 < grasp.pose.position[2] < 0.04  # the pads' centres are 19 mm behind their tips


@pytest.mark.parametrize("size", [(424, 240), (1280, 720)])
def test_up_comes_from_the_table_in_an_oblique_view_of_any_size(size):
    camera = looking_at_origin(0.7, 0.6)
    intrinsics = CAMERA.resized(size[1] * 4 // 3, size[1])
    frame = frame_of([box((0.03, 0.1, 0.04))], camera, with_pose=False, camera=intrinsics)
    grasp = lift(DETECTOR.detect(frame).grasps[0], camera)
    assert grasp.pose.rotation[:, 2] == pytest.approx((0, 0, -1), abs=0.01)
    assert grasp.pose.position[:2] == pytest.approx((0, 0), abs=0.015)


def test_a_mask_names_the_target():
    frame = frame_of([box((0.03, 0.08, 0.04), x) for x in (-0.1, 0.1)])
    mask = np.zeros(frame.depth.shape, bool)
    assert DETECTOR.detect(frame, mask).rejected == {"nothing in the mask": 1}
    mask[:, :320] = True
    grasps = DETECTOR.detect(frame, mask).grasps
    assert grasps and all(grasp.pose.position[0] < -0.05 for grasp in grasps)


def test_a_binary_gripper_always_approaches_fully_open():
    grasps = load_detector(gripper="pneumatic").detect(frame_of([box((0.02, 0.1, 0.03))])).grasps
    assert grasps and all(grasp.opening == pytest.approx(0.08) for grasp in grasps)


@pytest.mark.parametrize(
    ("depth", "reason"),
    [(0.0, "no depth"), (np.nan, "no depth"), (np.inf, "no depth"), (0.6, "empty table")],
)
def test_no_grasp_says_why(depth, reason):
    result = DETECTOR.detect(
        Frame(np.zeros((480, 640, 3), np.uint8), np.full((480, 640), depth), CAMERA)
    )
    assert (result.grasps, result.rejected) == ([], {reason: 1})


def test_a_box_wider_than_the_fingers_gets_no_good_grasp():
    result = DETECTOR.detect(frame_of([box((0.15, 0.15, 0.05))]))
    assert all(grasp.score < 0.1 for grasp in result.grasps)
    assert result.rejected["no room for the fingers"] > 100


@pytest.mark.parametrize("index", range(3))
def test_real_piles_are_grasped_on_the_published_masks(data, index):
    folder = data / "rgbd/table_overhead"
    frame, objects = (
        real_frames(data, folder.name)[index],
        image_files.read_mask(folder / f"objects_{index}.png"),
    )
    grasps = DETECTOR.detect(frame).grasps[:5]
    assert len(grasps) == 5
    for grasp in grasps:
        u, v = np.rint(frame.intrinsics.project(grasp.pose.position)[0]).astype(int)
        assert objects[v - 3 : v + 4, u - 3 : u + 4].any()


@pytest.mark.parametrize(
    (
        "folder",
        "index",
        "regions",
    ),  # model-labelled boxes around the objects: left, top, right, bottom
    [
        (
            "table_oblique",
            0,
            [(255, 45, 420, 220), (170, 140, 245, 240), (265, 200, 350, 290), (150, 225, 195, 295)],
        ),
        ("table_oblique", 1, [(250, 150, 380, 265), (395, 205, 535, 320)]),
        ("table_oblique", 2, [(325, 250, 405, 345), (485, 330, 580, 435)]),
        ("tote", 0, [(265, 290, 360, 335), (365, 210, 425, 300)]),
    ],
)
def test_the_best_grasp_in_an_oblique_view_is_on_an_object(data, folder, index, regions):
    frame = real_frames(data, folder)[index]
    u, v = frame.intrinsics.project(DETECTOR.detect(frame).grasps[0].pose.position)[0]
    assert any(
        left - 8 < u < right + 8 and top - 8 < v < bottom + 8
        for left, top, right, bottom in regions
    )


def test_cartons_too_wide_for_the_fingers_give_no_good_grasp_on_the_floor(data):
    result = DETECTOR.detect(*real_frames(data, "cartons"))
    assert all(grasp.score < 0.02 for grasp in result.grasps)
    assert "no room for the fingers" in result.rejected
