"""Thinning out vertical grasps that are nearly the same."""

from collections.abc import Callable

import numpy as np

from grasp_core.pose import Array

_ALIKE_M = 0.012
_ALIKE_RAD = np.radians(25)
_TRIES_EACH = 4


def distinct_best(
    center: Array,
    angle: Array,
    scores: Array,
    limit: int,
    admits: Callable[[int], bool] = lambda index: True,
) -> list[int]:
    """The indices of the best with a score above 0, none of which is like a better one.

    One that is not admitted leaves its place to those that are like it.
    """
    left, chosen = scores.copy(), list[int]()
    for _ in range(min(len(left), _TRIES_EACH * limit)):
        if len(chosen) == limit or not left[best := int(left.argmax())]:
            break
        left[best] = 0
        if admits(best):
            chosen.append(best)
            near = np.hypot(*(center - center[best]).T) < _ALIKE_M
            left[near & (np.abs(np.cos(angle - angle[best])) > np.cos(_ALIKE_RAD))] = 0
    return chosen
