import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_scenes import box, frame_of, looking_at_origin

from grasp_core import Pose
from grasp_core.errors import InputError
from grasp_core.grasp import lift
from grasp_core.gripper import load_gripper
from grasp_core.height_map import map_workspace
from grasp_core.shapes import Volume
from grasp_perception import load_detector
from grasp_perception.clutter.offers import OfferSearch
from grasp_perception.clutter.slant import Slant

DETECTOR = load_detector("clutternet")
WORKSPACE = Volume(min=(-0.2, -0.2, 0), max=(0.2, 0.2, 0.3))


def upright(*boxes):
    heights = map_workspace(frame_of(boxes), WORKSPACE)
    return Slant(heights, heights.objects())


def distance_to(shape, points):
    """Negative inside the box."""
    beyond = np.abs(shape.pose.inverse().apply(points)) - shape.half_extents
    return np.linalg.norm(beyond.clip(min=0), axis=-1) + beyond.max(axis=-1).clip(max=0)


@settings(max_examples=12)
@given(st.floats(0.1, 0.8), st.floats(0, 2 * np.pi), st.floats(0, np.pi))
def test_a_tilted_map_shows_the_first_thing_along_each_ray(tilt, bearing, yaw):
    block = box((0.05, 0.09, 0.06), 0.01, -0.02, yaw)
    slant = upright(block).tilted(tilt, bearing)
    heights = slant.heights
    table_from_own = looking_at_origin() @ heights.table_from_camera.inverse()
    away = (np.sin(tilt) * np.cos(bearing), np.sin(tilt) * np.sin(bearing), np.cos(tilt))
    assert table_from_own.rotation[:, 2] == pytest.approx(away)

    rows, columns = np.indices(heights.surface.shape)
    xy = heights.origin + heights.cell * np.dstack([columns, rows])
    seen = table_from_own.apply(np.dstack([xy, heights.surface]))
    assert np.abs(distance_to(block, seen[slant.targets])).max() < 0.005
    assert slant.targets.sum() * heights.cell**2 > 0.8 * 0.05 * 0.09 * np.cos(tilt)
    for back in (0.01, 0.03, 0.06):
        assert distance_to(block, seen + back * np.array(away)).min() > -0.004
    bare = distance_to(block, seen) > 0.01
    over_table = heights.surface[bare] - slant.table_under(xy[bare][:, 0])
    assert over_table.min() > -0.001 and np.quantile(over_table, 0.99) < 0.001


@pytest.mark.parametrize("tilt", [0.2, 0.6])
def test_tilted_offers_keep_the_pads_out_of_the_object_and_the_table(tilt):
    block, gripper = box((0.04, 0.1, 0.07)), load_gripper("robotiq_2f85")
    offers = OfferSearch(gripper).find(upright(block).tilted(tilt, 1.4), 60)
    assert len(offers.widths) > 20
    for index in range(len(offers.widths)):
        grasp = lift(offers.grasp(index, 1, gripper), looking_at_origin())
        assert grasp.pose.rotation[2, 2] == pytest.approx(-np.cos(tilt))
        pads = np.reshape(np.meshgrid((-0.5, 0.5), (-0.011, 0, 0.011), (-0.019, 0.019)), (3, -1)).T
        pads = grasp.pose.apply(pads * (grasp.opening, 1, 1))
        assert distance_to(block, pads).min() > 0 and pads[:, 2].min() > 0


@settings(max_examples=15)
@given(st.floats(0, np.pi), st.floats(0.015, 0.06), st.floats(0, 0.5), st.booleans())
def test_a_bar_is_held_across_near_its_middle_from_any_viewpoint(yaw, width, tilt, with_pose):
    camera = looking_at_origin(0.6, tilt)
    frame = frame_of([box((0.12, width, 0.03), 0.03, 0.02, yaw)], camera, with_pose)
    grasp = lift(DETECTOR.detect(frame).grasps[0], camera)
    assert grasp.pose.position[:2] == pytest.approx((0.03, 0.02), abs=0.035)
    assert abs(grasp.pose.rotation[:, 0] @ (np.cos(yaw), np.sin(yaw), 0)) < np.sin(np.radians(20))
    assert width < grasp.opening <= 0.085 and grasp.score > 0.9


def test_the_opening_decides_what_can_be_held():
    frame = frame_of([box((0.105, 0.16, 0.05))])
    assert not DETECTOR.detect(frame).grasps
    best = load_detector("clutternet", "robotiq_2f140").detect(frame).grasps[0]
    assert best.width == pytest.approx(0.105, abs=0.012) and best.score > 0.9


def test_it_reaches_in_at_a_slant_beside_a_tall_neighbour():
    small, tower = box((0.05, 0.03, 0.03)), box((0.12, 0.16, 0.22), x=0.082)
    camera = Pose.from_rpy((-0.02, 0, 0)) @ looking_at_origin(0.8)
    detector = load_detector("clutternet", workspace=WORKSPACE)
    grasp = lift(detector.detect(frame_of([small, tower], camera)).grasps[0], camera)
    assert distance_to(small, grasp.pose.position) < 0.015
    assert grasp.pose.rotation[0, 2] > 0.15  # it comes from the side away from the tower


def test_a_point_names_one_of_two_objects_that_touch():
    low, high = box((0.03, 0.09, 0.03), y=0.045), box((0.03, 0.09, 0.05), y=-0.045)
    frame, camera = frame_of([low, high]), looking_at_origin()
    for named in (low, high):
        top = camera.inverse().apply(np.add(named.xyz, (0, 0, named.half_extents[2])))
        grasps = DETECTOR.detect(frame, point=tuple(frame.intrinsics.project(top)[0])).grasps
        assert grasps
        assert all(lift(it, camera).pose.position[1] * named.xyz[1] > 0 for it in grasps)
    assert DETECTOR.detect(frame, point=(30, 30)).rejected == {"nothing at the point": 1}
    for point in ((700, 20), (np.nan, 20)):
        with pytest.raises(InputError, match="outside the 640 x 480 image"):
            DETECTOR.detect(frame, point=point)
