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
    _, labels, stats, _ = cv2.connectedComponentsWithStats(raised.astype(np.uint8))
    fixed = (
        stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) * heights.cell > _MAX_PILE_M
    )
    fixed[labels[[0, -1]]] = fixed[labels[:, [0, -1]]] = True

    across = view.pixels(raised) / (camera.width, camera.height)
    fixed[labels[raised][(np.abs(across - 0.5) > 0.5 - _BORDER).any(axis=1)]] = True
    fixed[0] = False
    with_foot = np.ones((2 * round(_FOOT_M / heights.cell) + 1,) * 2, np.uint8)
    return cv2.dilate(fixed[labels].astype(np.uint8), with_foot) > 0


def doubted(found: Detection, min_score: float = MIN_SCORE) -> Detection:
    """Grasps on likely fixtures, with scores that put them last. The weakest go."""
    lowered = [replace(grasp, score=grasp.score * TRUST) for grasp in found.grasps]
    return replace(found, grasps=[grasp for grasp in lowered if grasp.score >= min_score])
