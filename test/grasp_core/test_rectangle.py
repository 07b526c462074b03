import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grasp_core.rectangle import Rectangle, suppress

places, sizes, angles = st.floats(-15, 15), st.floats(10, 50), st.floats(-7, 7)
rectangles = st.builds(Rectangle, places, places, sizes, sizes, angles, st.floats(0, 1))


def inside(rectangle, points):
    """Of points x + iy."""
    local = (points - complex(rectangle.x, rectangle.y)) * np.exp(-1j * rectangle.angle)
    return (abs(local.real) <= rectangle.width / 2) & (abs(local.imag) <= rectangle.height / 2)


def assert_same_corners(first, second):
    assert np.linalg.norm(first[:, None] - second, axis=2).min(axis=1).max() < 1e-6


@given(rectangles, rectangles)
def test_jaccard_agrees_with_counting_points(first, second):
    steps = np.arange(-52, 52, 0.3)
    points = (steps + 1j * steps[:, None]) * np.exp(0.4j)  # turned, so as to follow no edge
    a, b = inside(first, points), inside(second, points)
    assert first.jaccard(second) == pytest.approx((a & b).sum() / (a | b).sum(), abs=0.01)


def test_jaccard_is_right_where_edges_coincide():
    for width, height, angle in np.random.default_rng(0).uniform(5, 150, (300, 3)):
        first = Rectangle(0, 0, width, height, angle)
        for share in (0, 0.001, 0.25, 0.5, 1):
            x, y = share * width * math.cos(angle), share * width * math.sin(angle)
            second = Rectangle(x, y, width, height, angle + math.pi)
            assert first.jaccard(second) == pytest.approx((1 - share) / (1 + share), abs=1e-3)


@given(rectangles, angles, st.floats(0.2, 5), st.sampled_from([1, -1]))
def test_moving_a_rectangle_moves_its_corners(rectangle, turn, scale, mirror):
    cos, sin = scale * math.cos(turn), scale * math.sin(turn)
    similarity = np.array([(mirror * cos, -sin, 7), (mirror * sin, cos, -3)])
    moved = rectangle.moved(similarity)
    assert_same_corners(moved.corners, rectangle.corners @ similarity[:, :2].T + (7, -3))
    assert (moved.width, moved.score) == pytest.approx((scale * rectangle.width, rectangle.score))


@given(rectangles, st.sampled_from([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1]]))
def test_the_first_edge_of_the_corners_is_the_width(rectangle, order):
    found = Rectangle.from_corners(rectangle.corners[order])
    assert_same_corners(found.corners, rectangle.corners)
    assert found.turn_to(rectangle) == pytest.approx(0, abs=1e-9)


@given(rectangles)
def test_putting_the_long_edge_first_keeps_the_box(rectangle):
    turned = rectangle.long_edge_first()
    assert_same_corners(turned.corners, rectangle.corners)
    assert turned.width >= turned.height
    assert abs(turned.angle) <= math.pi / 2


def test_a_match_needs_under_30_degrees_and_over_a_quarter_shared():
    label = Rectangle(0, 0, 40, 20, 0)
    assert label.matches(replace(label, angle=math.radians(151)))
    assert not label.matches(replace(label, angle=math.radians(149)))
    assert label.matches(replace(label, x=23.9))  # at 24, they share 16 of 64
    assert not label.matches(replace(label, x=24.1))


def test_only_a_kept_rectangle_suppresses_others():
    best, beside, beyond = (Rectangle(x, 0, 40, 20, 0, 1 - x / 100) for x in (0, 15, 30))
    assert suppress([beyond, beside, best], 0.3) == [best, beyond]
