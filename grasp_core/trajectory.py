"""Timed joint motion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from grasp_core.pose import Array

_SAME_S = 1e-5


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Between its points it is a cubic, which is how trajectory controllers follow it."""

    times: Array  # (n,), from 0
    positions: Array  # (n, joints)
    velocities: Array  # (n, joints)

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    @property
    def end(self) -> Array:
        return self.positions[-1]

    @cached_property
    def spline(self) -> CubicHermiteSpline:
        return CubicHermiteSpline(self.times, self.positions, self.velocities)

    def dense_times(self, parts: int = 4) -> Array:
        """The points' times, with each interval cut into `parts`."""
        count = len(self.times)
        steps = np.linspace(0, count - 1, (count - 1) * parts + 1)
        return np.interp(steps, np.arange(count), self.times)

    def peak_accelerations(self) -> Array:
        """Each joint's largest acceleration. A cubic has it at one end of an interval."""
        cubic, square = self.spline.c[:2]
        at_end = 2 * square + 6 * cubic * np.diff(self.times)[:, None]
        return np.maximum(np.abs(2 * square), np.abs(at_end)).max(axis=0)

    def peak_speeds(self) -> Array:
        """Each joint's largest speed: at a point, or where its acceleration passes zero."""
        cubic, square, linear = self.spline.c[:3]
        turn = np.divide(-square, 3 * cubic, out=np.zeros_like(cubic), where=cubic != 0)
        turn = np.clip(turn, 0, np.diff(self.times)[:, None])
        between = linear + 2 * square * turn + 3 * cubic * turn**2
        return np.abs(np.vstack([between, self.velocities])).max(axis=0)

    def between(self, start: float, end: float) -> "Trajectory":
        """That part of the same curve."""
        inner = self.times[(self.times > start + _SAME_S) & (self.times < end - _SAME_S)]
        times = np.concatenate([[start], inner, [end]])
        return Trajectory(times - start, self.spline(times), self.spline(times, 1))

    def slowed(self, factor: float) -> "Trajectory":
        return Trajectory(self.times * factor, self.positions, self.velocities / factor)
