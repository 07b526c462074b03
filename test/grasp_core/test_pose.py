import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grasp_core import Intrinsics, Pose
from grasp_core.errors import InputError

triples = st.tuples(*[st.floats(-3, 3)] * 3)
poses = st.builds(Pose.from_rpy, triples, triples)


@given(poses, poses, triples)
def test_composition_is_the_matrix_product(a, b, point):
    expected = a.as_matrix() @ b.as_matrix() @ (*point, 1)
    assert (a @ b).apply(point) == pytest.approx(expected[:3], abs=1e-9)


@given(poses)
def test_inverse_and_round_trips(pose):
    assert (pose @ pose.inverse()).as_matrix() == pytest.approx(np.eye(4), abs=1e-9)
    for again in (
        Pose.from_matrix(pose.as_matrix()),
        Pose.from_quaternion(pose.position, pose.quaternion),
    ):
        assert again.as_matrix() == pytest.approx(pose.as_matrix(), abs=1e-9)


def test_quaternions_are_x_y_z_w():
    quarter_turn = Pose.from_quaternion((0, 0, 0), (0, 0, 0.5**0.5, 0.5**0.5))
    assert quarter_turn.apply((1, 0, 0)) == pytest.approx((0, 1, 0))


@pytest.mark.parametrize(
    "matrix",
    [
        np.diag([1, 1, -1, 1]),
        np.diag([2, 2, 2, 1]),
        np.eye(3),
        np.full((4, 4), np.nan),
        Pose.from_rpy((1, 2, 3)).as_matrix().T,
    ],
)
def test_a_matrix_that_is_no_rigid_motion_is_refused(matrix):
    with pytest.raises(InputError):
        Pose.from_matrix(matrix)


def test_projection_applies_radial_distortion():
    camera = Intrinsics(640, 480, 600, 500, 320, 240, (0.1, 0, 0, 0))
    assert camera.project((0.2, 0, 1))[0] == pytest.approx((320 + 600 * 0.2 * 1.004, 240))


@given(st.lists(st.floats(-0.2, 0.2), min_size=8, max_size=8), st.sampled_from([0, 4, 5, 8]))
def test_projection_agrees_with_opencv(terms, count):
    camera = Intrinsics(640, 480, 600, 610, 322, 238, tuple(terms[:count]))
    points = np.random.default_rng(0).uniform((-0.4, -0.3, 0.8), (0.4, 0.3, 2), (20, 3))
    lens = np.array(terms[:count] or [0.0] * 4)
    expected, _ = cv2.projectPoints(points, np.zeros(3), np.zeros(3), camera.matrix, lens)
    assert camera.project(points) == pytest.approx(expected[:, 0])
