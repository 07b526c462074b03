from dataclasses import replace

import numpy as np
import pytest
from hand_eye_scenes import TRUTH, jolt, streams

from calibration.refusals import RefusedError
from calibration.streams import solve_streams
from calibration.timed_poses import Stream, read_stream
from grasp_core.errors import InputError


def assert_true_pose(found):
    truth = TRUTH[found.mount][0]
    assert np.linalg.norm(found.parent_from_camera.position - truth.position) < 0.001
    assert found.parent_from_camera.angle_to(truth) < np.radians(0.1)


@pytest.mark.parametrize(
    ("mount", "offset"), [("wrist", 0.033), ("fixed", -4.21), ("wrist", 1.7e9)]
)
def test_the_pose_and_the_clock_offset_are_found(mount, offset):
    found = solve_streams(*streams(mount, offset), mount)
    assert_true_pose(found)
    assert found.clock_offset == pytest.approx(offset, abs=0.001)
    assert found.rms == pytest.approx(0.0005 * np.sqrt(3), rel=0.1)


def test_glitches_are_rejected_and_gaps_are_not_bridged():
    arm, camera = streams("wrist", 0.5)
    rng = np.random.default_rng(0)
    camera.poses[::10] = [pose @ jolt(rng, 0.05, 10).as_matrix() for pose in camera.poses[::10]]
    gap = slice(400, 500)
    arm_with_gap = Stream(np.delete(arm.times, gap), np.delete(arm.poses, gap, axis=0))
    found = solve_streams(arm_with_gap, camera, "wrist")
    assert_true_pose(found)
    np.testing.assert_array_equal(~found.inliers, np.isin(found.times, camera.times[::10]))
    assert not ((found.times + 0.5 > arm.times[400]) & (found.times + 0.5 < arm.times[499])).any()


def scaled(stream, factor):
    poses = stream.poses.copy()
    poses[:, :3, 3] *= factor
    return replace(stream, poses=poses)


def inverted(stream):
    return replace(stream, poses=np.linalg.inv(stream.poses))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda arm, camera: (arm, camera, "fixed"), "mounting looks wrong"),
        (lambda arm, camera: (inverted(arm), camera, "wrist"), "inverted"),
        (lambda arm, camera: (arm, inverted(camera), "wrist"), "target's frame"),
        (lambda arm, camera: (scaled(arm, 1000), camera, "wrist"), "millimetres"),
        (lambda arm, camera: (arm, scaled(camera, 1000), "wrist"), "metres"),
        (lambda arm, camera: (arm, scaled(camera, 1.1), "wrist"), "target's size"),
        (lambda arm, _: (arm, streams("wrist", 0, seed=1)[1], "wrist"), "same motion"),
        (lambda *_: (*streams("wrist", 0, axes=(0, 1, 0)), "wrist"), "one axis"),
    ],
)
def test_unfit_streams_are_refused_with_their_cause(mistake, cause):
    with pytest.raises(RefusedError, match=cause):
        solve_streams(*mistake(*streams("wrist", 0.02)))


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["1.49E+09"] * 60, "all their digits"),
        (range(0, 60_000_000, 1_000_000), "in seconds"),
        (range(10), "needs 50"),
        (["#REF!", *range(60)], "line 1: '#REF!'"),
    ],
)
def test_unusable_times_name_the_cause(tmp_path, times, cause):
    path = tmp_path / "stream.csv"
    path.write_text("".join(f"{time},0,0,0,0,0,0,1\n" for time in times))
    with pytest.raises(InputError, match=cause):
        read_stream(path)
