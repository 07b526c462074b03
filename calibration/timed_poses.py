"""A stream of timed poses, and how the clocks of two streams may be offset."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation, Slerp

from calibration.pose_tables import parse_number, read_pose_table
from grasp_core.errors import InputError
from grasp_core.pose import Array

MIN_POSES = 50
MAX_DURATION_S = 3600.0
_GRID_S = 0.02
_SPEED_SPAN_S = 0.2  # long enough for the motion to stand out from a tracker's noise
_MAX_GAP_S = 0.25  # nothing is interpolated across a longer gap, nor across five usual steps
_SMOOTHING_S = 0.5
_CANDIDATES = 8


@dataclass(frozen=True, eq=False)
class Stream:
    times: Array  # (n,) seconds, rising
    poses: Array  # (n, 4, 4)

    def at(self, times: Array) -> Array:
        """Interpolated poses, held at either end."""
        times = np.clip(times, self.times[0], self.times[-1])
        poses = np.tile(np.eye(4), (len(times), 1, 1))
        poses[:, :3, :3] = self._rotations(times).as_matrix()
        for axis in range(3):
            poses[:, axis, 3] = np.interp(times, self.times, self.poses[:, axis, 3])
        return poses

    def covers(self, times: Array) -> Array:
        steps = np.diff(self.times)
        gaps = np.concatenate([[np.inf], steps, [np.inf]])[np.searchsorted(self.times, times)]
        return gaps <= max(_MAX_GAP_S, 5 * float(np.median(steps)))

    @cached_property
    def _rotations(self) -> Slerp:
        return Slerp(self.times, Rotation.from_matrix(self.poses[:, :3, :3]))


def read_stream(path: Path) -> Stream:
    """From rows of t, x, y, z, qx, qy, qz, qw, in any order. Rows that repeat count once."""
    table = read_pose_table(path)
    rows = zip(table.keys, table.lines, strict=True)
    stamps = np.array([parse_number(key, path, line) for key, line in rows])
    times, first = np.unique(stamps, return_index=True)
    if len(times) < 0.9 * len(stamps):
        raise InputError(f"{path}: many rows share a time. Save the times with all their digits.")
    if len(times) < MIN_POSES:
        raise InputError(f"{path} has {len(times)} poses; a stream needs {MIN_POSES} or more.")
    if not 1 <= (duration := times[-1] - times[0]) <= MAX_DURATION_S:
        raise InputError(
            f"{path} spans {duration:.3g} s; a stream takes 1 to {MAX_DURATION_S:.0f} s. "
            "Give the times in seconds."
        )
    return Stream(times, table.poses[first])


def likely_offsets(arm: Stream, camera: Stream) -> list[float]:
    """Seconds to add to the camera's times to get the arm's, the likeliest first.

    They are the peaks of the correlation of angular speeds, which are the same in any frame on a
    rigid body. A motion that repeats has several.
    """
    from scipy.signal import correlate, find_peaks  # slow to import, and images do not need it

    (first, first_known), (second, second_known) = _speeds(arm), _speeds(camera)

    def total(one: Array, other: Array) -> Array:
        return correlate(one, other, method="fft")

    count = np.maximum(total(first_known, second_known), 1)
    sum_first, sum_second = total(first, second_known), total(first_known, second)
    covariance = total(first, second) - sum_first * sum_second / count
    variances = (total(first**2, second_known) - sum_first**2 / count) * (
        total(first_known, second**2) - sum_second**2 / count
    )
    # A short overlap correlates well by chance.
    score = np.where(count >= count.max() / 2, covariance / np.sqrt(variances.clip(1e-12)), -1)
    peaks = np.union1d(find_peaks(score, distance=_SMOOTHING_S / _GRID_S)[0], [score.argmax()])
    best = peaks[np.argsort(-score[peaks])][:_CANDIDATES]
    return (arm.times[0] - camera.times[0] + (best - len(second) + 1) * _GRID_S).tolist()


def _speeds(stream: Stream) -> tuple[Array, Array]:
    """On a regular grid: the angular speed, and 1 where it is known. Elsewhere both are 0."""
    times = stream.times[0] + np.arange(0, np.ptp(stream.times), _GRID_S)
    ends = [times - _SPEED_SPAN_S / 2, times + _SPEED_SPAN_S / 2]
    before, after = (Rotation.from_matrix(stream.at(end)[:, :3, :3]) for end in ends)
    speeds = (before.inv() * after).magnitude() / _SPEED_SPAN_S
    known = (stream.covers(ends[0]) & stream.covers(ends[1])).astype(float)
    # Medians and ranks, because a tracker's glitch looks like a very fast turn.
    speeds = median_filter(speeds, size=round(_SMOOTHING_S / _GRID_S))
    return known * speeds.argsort().argsort() / len(speeds), known
