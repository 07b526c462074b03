import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated_frames import pipes

from grasp_core import Intrinsics, Pose
from grasp_core.errors import InputError
from grasp_core.files import validate
from grasp_core.symmetry import Symmetry

angles = st.tuples(*[st.floats(-3, 3)] * 3)


@pytest.mark.parametrize(
    ("text", "turns", "round_axis"),
    [("none", 1, None), (" Z ", 1, 2), ("x, Y2", 2, 0), ("z6", 6, None), ("y4+z2", 8, None)],
)
def test_a_symmetry_is_read_as_people_type_it(text, turns, round_axis):
    symmetry = Symmetry(text)
    assert (len(symmetry.turns), symmetry.round_axis) == (turns, round_axis)
    products = (symmetry.turns[:, None] @ symmetry.turns).reshape(-1, 1, 9)
    assert np.abs(products - symmetry.turns.reshape(-1, 9)).sum(axis=2).min(axis=1).max() < 1e-9


@pytest.mark.parametrize("text", ["", "round", "z1", "z9", "z z2", "z x3", "x y2 z2", 2])
def test_any_other_symmetry_is_refused(text):
    with pytest.raises(InputError, match="--symmetry"):
        validate(Symmetry, text, "--symmetry")


def test_the_pipes_have_their_drawings_sizes_and_the_rod_its_mass_off_centre():
    tube, rod = pipes()["brass_tube"], pipes()["piston_rod"]
    assert (tube.size, rod.size) == ((0.028, 0.028, 0.13), (0.02, 0.02, 0.145))
    body, thread = 0.01**2 * 0.12, 0.006**2 * 0.025
    assert rod.center == pytest.approx((0, 0, 0.0725 * thread / (body + thread) - 0.0125), abs=1e-4)


@given(angles, st.floats(-3, 3), st.sampled_from(["brass_tube", "piston_rod"]))
def test_a_round_objects_look_alikes_do_not_depend_on_its_roll(rpy, roll, name):
    workpiece, pose = pipes()[name], Pose.from_rpy((0.11, -0.05, 0.6), rpy)
    alike = workpiece.look_alikes(pose)
    rolled = workpiece.look_alikes(pose @ Pose.from_rpy(rpy=(0, 0, roll)))
    assert len(alike) == (2 if name == "brass_tube" else 1)
    for one, other in zip(alike, rolled, strict=True):
        assert one.as_matrix() == pytest.approx(other.as_matrix(), abs=1e-6)
        assert np.linalg.det(one.rotation) == pytest.approx(1)
        assert one.apply(workpiece.center) == pytest.approx(pose.apply(workpiece.center))
        assert abs(one.rotation[:, 2] @ pose.rotation[:, 2]) == pytest.approx(1)


@given(st.floats(0, 639), st.floats(0, 479), st.sampled_from([(), (0.1, -0.05, 0.002, 0.001, 0)]))
def test_a_pixels_ray_projects_back_to_it(u, v, distortion):
    camera = Intrinsics(640, 480, 610, 620, 315, 250, distortion)
    assert camera.project(0.7 * camera.rays([(u, v)]))[0] == pytest.approx((u, v), abs=0.01)
