import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_scenes import CAMERA, box, frame_of, looking_at_origin

from grasp_core import Frame
from grasp_core.height_map import map_workspace
from grasp_core.shapes import Volume

WORKSPACE = Volume(min=(-0.15, -0.15, 0), max=(0.15, 0.15, 0.3))


def at(heights, grid, x, y):
    return float(heights.sample(getattr(heights, grid), np.array([x, y]), np.nan))


@settings(max_examples=12)
@given(st.floats(0, 0.8), st.floats(0.02, 0.12), st.floats(0, 3))
def test_a_box_has_its_height_from_any_viewpoint(tilt, height, yaw):
    frame = frame_of([box((0.06, 0.04, height), 0.02, -0.03, yaw)], looking_at_origin(0.7, tilt))
    heights = map_workspace(frame, WORKSPACE)
    assert at(heights, "surface", 0.02, -0.03) == pytest.approx(height, abs=0.001)
    assert at(heights, "ceiling", -0.1, 0) < 0.001
    assert (heights.ceiling >= heights.surface - 0.005).all()


def test_the_shadow_behind_a_box_is_not_free():
    camera = looking_at_origin(0.7, 0.7)
    heights = map_workspace(frame_of([box((0.06, 0.04, 0.08))], camera), WORKSPACE)
    _, y, z = camera.position
    edge = -np.sign(y) * 0.02
    behind = edge - np.sign(y) * 0.03
    sight_line = 0.08 - 0.03 * (z - 0.08) / abs(y - edge)
    assert at(heights, "ceiling", 0, behind) == pytest.approx(sight_line, abs=0.008)
    assert at(heights, "surface", 0, behind) == 0
    assert at(heights, "ceiling", 0, -behind) < 0.001


def test_a_table_with_a_large_hole_in_its_depth_is_not_seen_empty():
    frame = frame_of([])
    assert map_workspace(frame, WORKSPACE).seen_empty()
    depth = frame.depth.copy()
    depth[210:270, 290:350] = 0
    heights = map_workspace(Frame(frame.rgb, depth, CAMERA, frame.base_from_camera), WORKSPACE)
    assert not heights.seen_empty()
    assert at(heights, "ceiling", 0, 0) == pytest.approx(0.3)


def test_something_taller_than_the_map_is_not_an_empty_table():
    heights = map_workspace(frame_of([box((0.1, 0.1, 0.45))], looking_at_origin(1.2)), WORKSPACE)
    assert not heights.seen_empty()
    assert at(heights, "ceiling", 0, 0) == pytest.approx(0.45, abs=0.001)
