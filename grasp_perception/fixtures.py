"""Telling loose objects from what only stands in view: a tote's sides, a wall, a robot."""

from dataclasses import replace

import cv2
import numpy as np

from grasp_core.grasp import Detection
from grasp_core.pose import Array
from grasp_perception.view import View

TRUST = 0.1  # in a grasp on a likely fixture
MIN_SCORE = 0.01  # of any finger grasp that is offered

_MAX_PILE_M = 0.6
_FOOT_M = 0.025  # below this, neighbouring things blur into one
_BORDER = 0.015  # of the image's size


def likely_fixtures(view: View) -> Array:
    """The cells of things that are too long to pick, or that run out of the map or the image."""
    heights, camera = view.heights, view.frame.intrinsics
    raised = heights.surface > _FOOT_M
    count, labels = cv2.connectedComponents(raised.view(np.uint8))
    inner = cv2.erode(raised.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
    rims = raised & (inner == 0)
    places, owners = np.divmod(np.flatnonzero(rims), rims.shape[1]), labels[rims]
    fixed = np.zeros(count, bool)
    for place, size in zip(places, rims.shape, strict=True):
        low, high = np.full(count, size), np.zeros(count, int)
        np.minimum.at(low, owners, place)
        np.maximum.at(high, owners, place)
        fixed |= (low == 0) | (high == size - 1) | ((high - low) * heights.cell > _MAX_PILE_M)

    across = view.pixels(rims) / (camera.width, camera.height)
    fixed[owners[np.flatnonzero(np.abs(across - 0.5) > 0.5 - _BORDER) // 2]] = True
    if not fixed.any():
        return np.zeros_like(raised)
    with_foot = np.ones((2 * round(_FOOT_M / heights.cell) + 1,) * 2, np.uint8)
    return cv2.dilate(fixed.take(np.asarray(labels, np.int32)).view(np.uint8), with_foot).view(bool)


def doubted(found: Detection, min_score: float = MIN_SCORE) -> Detection:
    """Grasps on likely fixtures, with scores that put them last. The weakest go."""
    lowered = [replace(grasp, score=grasp.score * TRUST) for grasp in found.grasps]
    return replace(found, grasps=[grasp for grasp in lowered if grasp.score >= min_score])
