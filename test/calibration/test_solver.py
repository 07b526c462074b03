from dataclasses import replace

import numpy as np
import pytest
from hand_eye_scenes import CAMERA, CHARUCO, corrupted, jolt, motion, scene
from hypothesis import given
from hypothesis import strategies as st

from calibration.boards import Board
from calibration.check import check
from calibration.closed_form import robust_start
from calibration.detection import Corners
from calibration.refinement import BOARD, Problem
from calibration.refinement import CAMERA as CAMERA_POSE
from calibration.solver import solve
from calibration.uncertainty import jackknife_radius

MOUNTS = pytest.mark.parametrize("mount", ["wrist", "fixed"])
EXACT_ARM = {"arm_noise": (0, 0)}
POSES = st.builds(motion, *(st.tuples(*[st.floats(-size, size)] * 3) for size in (2, 3.2)))


@given(POSES, POSES)
def test_the_closed_form_is_exact_for_any_camera_and_board(camera, board):
    seen = np.array([pose.as_matrix() for pose in scene(count=6).camera_from_boards])
    start = robust_start(camera.as_matrix() @ seen @ board.inverse().as_matrix(), seen)
    np.testing.assert_allclose(start.parent_from_camera, camera.as_matrix(), atol=1e-5)
    np.testing.assert_allclose(start.holder_from_board, board.as_matrix(), atol=1e-5)


@MOUNTS
def test_exact_views_through_a_distorting_lens_give_the_exact_pose(mount):
    camera = replace(CAMERA, distortion=(-0.1, 0.05, 0.001, -0.002, 0.01))
    truth = scene(mount, camera=camera, noise_px=0, **EXACT_ARM)
    found = solve(truth.samples, CHARUCO, camera, mount)
    assert max(truth.error(found.parent_from_camera)) < 1e-6
    assert (found.rejected, found.warnings) == ({}, ())


@MOUNTS
def test_noisy_corners_give_the_pose_and_their_noise_as_the_error(mount):
    truth = scene(mount, noise_px=0.2, **EXACT_ARM)
    found = solve(truth.samples, CHARUCO, CAMERA, mount)
    metres, radians = truth.error(found.parent_from_camera)
    assert metres < 0.0005 and radians < np.radians(0.05)
    assert found.holdout_px == pytest.approx(0.2 * np.sqrt(2), rel=0.15)


@MOUNTS
@pytest.mark.parametrize("seed", range(3))
def test_corrupted_views_are_named_and_the_result_holds(mount, seed):
    truth = scene(mount, 20, seed, **EXACT_ARM)
    samples, names = corrupted(truth.samples, seed)
    found = solve(samples, CHARUCO, CAMERA, mount)
    assert set(found.rejected) == names
    assert len(found.used) == 16
    metres, radians = truth.error(found.parent_from_camera)
    assert metres < 0.0005 and radians < np.radians(0.05)


@MOUNTS
@pytest.mark.parametrize(("board", "ways"), [(Board(9, 7, 0.025), [0, 2]), (Board(7, 7, 0.03), 4)])
def test_a_chessboard_may_be_numbered_any_way_up_in_each_view(mount, board, ways):
    truth, rng = (
        scene(mount, board=board, tilt_deg=(25, 25, 120), **EXACT_ARM),
        np.random.default_rng(0),
    )
    samples = []
    for sample in truth.samples:
        grid = sample.corners.pixels.reshape(board.rows - 1, board.columns - 1, 2)
        turned = np.rot90(grid, rng.choice(ways)).reshape(-1, 2)
        samples.append(replace(sample, corners=replace(sample.corners, pixels=turned)))
    found = solve(samples, board, CAMERA, mount)
    assert not found.rejected
    assert truth.error(found.parent_from_camera)[0] < 0.0005


def test_a_stray_corner_is_dropped_and_its_view_kept():
    truth = scene(**EXACT_ARM)
    truth.samples[3].corners.pixels[9] += 12
    found = solve(truth.samples, CHARUCO, CAMERA, "wrist")
    assert not found.rejected
    assert found.errors_px["003.png"] < 0.5


def test_unseen_collapsed_and_repeated_samples_are_named():
    samples = scene().samples
    samples[2] = replace(samples[2], corners=None)
    samples[4] = replace(samples[4], corners=Corners(np.arange(24), np.full((24, 2), 100.0)))
    samples.append(replace(samples[0], name="again.png"))
    rejected = solve(samples, CHARUCO, CAMERA, "wrist").rejected
    assert list(rejected) == ["002.png", "004.png", "again.png"]
    assert "000.png" in rejected["again.png"]


def test_the_left_out_error_is_that_of_a_full_refit():
    found = solve(scene(count=10).samples, CHARUCO, CAMERA, "wrist")
    problem, free = Problem(found.problem.views, found.problem.arm), CAMERA_POSE + BOARD
    estimate = problem.refine(found.estimate, free)
    refits = [problem.only(np.delete(range(10), out)).refine(estimate, free) for out in range(10)]
    expected = [problem.errors(refit)[out] for out, refit in enumerate(refits)]
    np.testing.assert_allclose(problem.leave_one_out(estimate, free)[1], expected, rtol=0.03)
    assert np.median(expected) > 1.1 * np.median(problem.errors(estimate))


def test_the_radius_of_a_mean_is_students_interval():
    values = np.array([[1.0], [2.0], [4.0], [8.0], [9.0]])
    means = (values.sum() - values) / 4
    assert jackknife_radius(means) == pytest.approx(2.776 * values.std(ddof=1) / 5**0.5, rel=1e-3)


def test_the_uncertainty_covers_an_inexact_arm_without_being_idle():
    shares = []
    for seed in range(40):
        mount = ("wrist", "fixed")[seed % 2]
        truth = scene(mount, seed=seed, arm_noise=(0.0004, 0.03))
        found = solve(truth.samples, CHARUCO, CAMERA, mount)
        bounds = found.uncertainty.position, found.uncertainty.rotation
        shares.append(np.divide(truth.error(found.parent_from_camera), bounds))
    assert (np.mean(np.less(shares, 1), axis=0) >= 0.85).all()
    assert (np.median(shares, axis=0) > 0.3).all()


@MOUNTS
def test_refining_recovers_the_true_intrinsics(mount):
    real = replace(CAMERA, fx=630, fy=628, cx=326, distortion=(-0.08, 0, 0, 0, 0))
    truth = scene(mount, 30, camera=real, noise_px=0.05, **EXACT_ARM)
    found = solve(truth.samples, CHARUCO, CAMERA, mount, refine_intrinsics=True)
    assert (found.intrinsics.fx, found.intrinsics.cx) == pytest.approx((630, 326), abs=1)
    assert found.intrinsics.distortion[0] == pytest.approx(-0.08, abs=0.01)
    assert truth.error(found.parent_from_camera)[0] < 0.001


def test_a_slightly_wrong_focal_length_widens_the_uncertainty():
    truth = scene(camera=replace(CAMERA, fx=621, fy=621), **EXACT_ARM)
    found = solve(truth.samples, CHARUCO, CAMERA, "wrist")
    assert "intrinsics look off" in found.warnings[-1]
    error = truth.error(found.parent_from_camera)[0]
    assert 0.003 < error < found.uncertainty.position < 1.5 * error


def test_a_print_one_percent_small_is_measured_and_allowed_for():
    truth = scene(board=replace(CHARUCO, square=0.03465), **EXACT_ARM)
    found = solve(truth.samples, CHARUCO, CAMERA, "wrist")
    assert "34.6" in found.warnings[0]
    assert truth.error(found.parent_from_camera)[0] < 0.001


@MOUNTS
def test_check_passes_the_truth_and_measures_a_bump(mount):
    truth = scene(mount, 8, **EXACT_ARM)
    still = check(truth.samples, CHARUCO, CAMERA, mount, truth.parent_from_camera)
    assert not still.moved and still.error_px < 0.4

    for metres, degrees in ((0.005, 0), (0, 0.5)):
        stale = truth.parent_from_camera @ jolt(np.random.default_rng(0), metres, degrees)
        bumped = check(truth.samples, CHARUCO, CAMERA, mount, stale)
        assert bumped.moved and bumped.error_px > 1.5 * still.error_px
        assert bumped.shift == pytest.approx(metres, abs=0.0005)
        assert np.degrees(bumped.turn) == pytest.approx(degrees, abs=0.07)
