from dataclasses import replace

import numpy as np
import pytest
from hand_eye_scenes import CAMERA, CHARUCO, jolt, scene

from calibration.refusals import RefusedError
from calibration.solver import solve
from grasp_core import Pose
from grasp_core.errors import InputError

MOUNTS = pytest.mark.parametrize("mount", ["wrist", "fixed"])
OTHER = {"wrist": "fixed", "fixed": "wrist"}


def inverted(poses):
    return [pose.inverse() for pose in poses]


def w_first(poses):
    return [Pose.from_quaternion(pose.position, np.roll(pose.quaternion, 1)) for pose in poses]


def in_millimetres(poses):
    return [replace(pose, position=pose.position * 1000) for pose in poses]


def read_early(poses):
    return [pose.interpolate(poses[max(at - 1, 0)], 0.1) for at, pose in enumerate(poses)]


def shaken(poses):
    rng = np.random.default_rng(0)
    return [pose @ jolt(rng, 0.008, 0.5) for pose in poses]


def refused(cause, samples, mount="wrist", board=CHARUCO, camera=CAMERA):
    with pytest.raises(RefusedError, match=cause):
        solve(samples, board, camera, mount)


@MOUNTS
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (inverted, "poses look inverted"),
        (w_first, "w, x, y, z"),
        (in_millimetres, "millimetres"),
        (read_early, "taken while the arm was moving. Let it"),
        (shaken, "while the arm was moving"),
        (lambda poses: poses[1:] + poses[:1], "out of step.* 1 earlier"),
        (lambda poses: poses[-2:] + poses[:-2], "out of step.* 2 later"),
        (lambda poses: poses[:8] + poses[9:] + poses[8:9], "out of step.* lost or doubled row"),
        (lambda poses: poses[::-1], "out of step.* reverse"),
    ],
)
def test_mistaken_poses_are_refused_with_their_cause(mount, mistake, cause):
    truth = scene(mount)
    refused(cause, truth.with_poses(mistake(truth.poses)), mount)


@MOUNTS
def test_the_wrong_mounting_names_the_right_one(mount):
    refused(f"mounting looks wrong: the views fit '{mount}'", scene(mount).samples, OTHER[mount])


@MOUNTS
def test_two_mistakes_that_cancel_in_the_equations_are_still_refused(mount):
    truth = scene(mount)
    refused("inverted too", truth.with_poses(inverted(truth.poses)), OTHER[mount])


@pytest.mark.parametrize("count", [0, 1, 5])
def test_too_few_views(count):
    refused("too few views", scene(count=count).samples)


def test_repeats_do_not_count_as_views():
    samples = scene(count=5).samples * 3
    refused("too few", [replace(sample, name=str(at)) for at, sample in enumerate(samples)])


@MOUNTS
@pytest.mark.parametrize(
    ("tilt", "cause"),
    [((0, 0, 0), "no rotation"), ((0, 0, 170), "one axis"), ((30, 0, 0), "one axis")],
)
def test_too_little_rotation(mount, tilt, cause):
    refused(cause, scene(mount, tilt_deg=tilt).samples, mount)


def test_one_view_is_not_enough_for_the_second_axis():
    tilted = replace(scene(seed=3, tilt_deg=(45, 0, 0)).samples[0], name="tilted")
    refused("one axis", [*scene(count=8, tilt_deg=(0, 0, 60)).samples, tilted])


@pytest.mark.parametrize("stated", [0.0335, 0.04, 0.07])
def test_the_wrong_square_size_gives_the_right_one(stated):
    board = replace(CHARUCO, square=stated)
    refused(r"square size.* (34\.9|35\.0)\d mm", scene(arm_noise=(0, 0)).samples, board=board)


def test_a_wrong_focal_length_is_refused_although_it_reprojects_well():
    refused("intrinsics", scene().samples, camera=replace(CAMERA, fx=645, fy=645))


def test_a_board_never_seen():
    refused("never seen", [replace(sample, corners=None) for sample in scene().samples])


def test_stale_images():
    samples = scene().samples
    refused("same in every image", [replace(each, corners=samples[0].corners) for each in samples])


def test_views_that_leave_the_pose_uncertain():
    refused(
        "fix the camera only", scene(count=10, tilt_deg=(6, 6, 6), arm_noise=(1e-3, 0.1)).samples
    )


def test_more_samples_than_the_limit():
    with pytest.raises(InputError, match="limit of 1,000"):
        solve(scene(count=1).samples * 1001, CHARUCO, CAMERA, "wrist")
