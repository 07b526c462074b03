"""Thinning out vertical grasps that are nearly the same."""

import numpy as np

from grasp_core.pose import Array

_ALIKE_M = 0.012
_ALIKE_RAD = np.radians(25)


def distinct_best(center: Array, angle: Array, scores: Array, limit: int) -> list[int]:
    """The indices of the best with a score above 0, none of which is like a better one."""
    left, chosen = scores.copy(), list[int]()
    while left.any() and len(chosen) < limit:
        chosen.append(best := int(left.argmax()))
        near = np.linalg.norm(center - center[best], axis=1) < _ALIKE_M
        parallel = np.abs(np.cos(angle - angle[best])) > np.cos(_ALIKE_RAD)
        left[near & parallel] = 0
    return chosen
