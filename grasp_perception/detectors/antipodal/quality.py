"""How well the fingers would hold at each candidate. Every cue is a factor in [0, 1]."""

import cv2
import numpy as np

from grasp_core.cleaning import MIN_OBJECT_HEIGHT_M
from grasp_core.gripper import GripperModel
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array
from grasp_perception.finger_room import STEP_M, above_table
from grasp_perception.finger_search import Candidates
from grasp_perception.patches import read_patches

_PAD_ROWS = 7
_EDGE_STEPS = 3  # a side's height is read this far in from its edge
_FULL_HOLD_M = 0.018
_SKEW = 0.3  # the slope of a side against its pad that costs a factor e
_RIDGE_STEP_M = 0.004
_RIDGE_LENGTH_M = 0.12
_RIDGE_BREAK_M = 0.009
_LEVER_M = 0.035
_NEARBY_M = 0.06


def assess(
    candidates: Candidates, heights: HeightMap, gripper: GripperModel
) -> tuple[Array, Array, Array]:
    """Each candidate's score, the width that the pads will meet, and their tips' height then."""
    half = int(candidates.opening.max() / 2 / STEP_M) + 1
    across = np.arange(-half, half + 1) * STEP_M
    along = np.linspace(-0.5, 0.5, _PAD_ROWS) * gripper.face.width
    patch = read_patches(
        heights, heights.surface, candidates.center, candidates.angle, along, across
    )
    patch = np.where(np.abs(across)[:, None] <= candidates.opening / 2, patch, 0)

    solid = patch > candidates.tip + 0.001
    filled = solid.max(axis=1)
    left, right = solid.argmax(axis=1), 2 * half - solid[:, ::-1].argmax(axis=1)
    first = np.where(filled, left, 2 * half).min(axis=0)
    last = np.where(filled, right, 0).max(axis=0)
    width = np.maximum(last - first + 1, 1) * STEP_M
    tip = above_table(candidates.tip, width, gripper)

    profile, steps = patch.max(axis=0), np.arange(len(across))[:, None]
    sides = [
        np.where(np.abs(steps - edge) <= _EDGE_STEPS, profile, 0).max(axis=0)
        for edge in (first, last)
    ]
    top, hold = profile.max(axis=0), np.minimum(*sides) - tip
    inner = (steps >= first + _EDGE_STEPS) & (steps <= last - _EDGE_STEPS)
    dip = np.minimum(*sides) - np.where(inner, profile, np.inf).min(axis=0)
    skew = np.hypot(*(_slope(edge * STEP_M, along, filled) for edge in (left, right)))
    lever, burden = _ridge(candidates, heights, width)
    jump = np.where(inner[1:], np.abs(np.diff(profile, axis=0)), 0).max(axis=0)
    step = np.abs(sides[0] - sides[1])
    beside = [
        np.take_along_axis(profile, edge.clip(0, 2 * half)[None], 0)[0]
        for edge in (first - 2, last + 2)
    ]
    overshadowed = heights.sample(_highest_nearby(heights), candidates.center, 0) - top

    cues = {
        "deep hold": np.clip(hold / np.minimum(_FULL_HOLD_M, 0.6 * top + 1e-6), 0, 1) ** 2,
        "parallel sides": np.exp(-((skew / _SKEW) ** 2)) * 0.9 + 0.1,
        "sheer sides": _fading(0.003 + np.maximum(*beside) - tip, 0.003, to=0.6),
        "pads covered": filled.mean(axis=0) ** 2,
        "level": 1 / (1 + ((top - np.minimum(*sides)) / (0.012 + 0.2 * width)) ** 4),
        "no valley": _fading(dip - 0.003, 0.006, to=0.4),
        "no ledge": _fading(np.maximum(jump, step) - 0.003, 0.006, to=0.5),
        "centred": 1 / (1 + (lever / _LEVER_M) ** 2),
        "uncovered": _fading(burden, 0.015, to=0.5),
        "on top": _fading(overshadowed, 0.035, to=0.55),
        "roomy": _fading(0.014 + width - candidates.opening, 0.008, to=0.7),
    }
    return np.prod(list(cues.values()), axis=0), width, tip


def _fading(excess: Array, span: float, to: float) -> Array:
    """1 up to an `excess` of 0, then falling evenly to `to` over `span`."""
    return 1 - (1 - to) * np.clip(excess / span, 0, 1)


def _highest_nearby(heights: HeightMap) -> Array:
    size = 2 * round(_NEARBY_M / heights.cell) + 1
    return cv2.dilate(heights.surface, np.ones((size, size), np.uint8))


def _slope(edge: Array, along: Array, filled: Array) -> Array:
    """The least-squares slope of an edge (rows, n) over the rows that have one."""
    count = np.maximum(filled.sum(axis=0), 1)
    y = (along[:, None] - along @ filled / count) * filled
    return (y * edge).sum(axis=0) / np.maximum((y * y).sum(axis=0), 1e-9)


def _ridge(candidates: Candidates, heights: HeightMap, width: Array) -> tuple[Array, Array]:
    """Follows the object both ways from the pads, until its height jumps.

    Returns how far its bulk is off centre, and how high the thing rises that it ends under.
    """
    count = round(_RIDGE_LENGTH_M / _RIDGE_STEP_M)
    along, across = np.arange(-count, count + 1) * _RIDGE_STEP_M, np.linspace(-0.012, 0.012, 7)
    patch = read_patches(
        heights, heights.surface, candidates.center, candidates.angle, along, across
    )
    ridge = np.where(np.abs(across)[:, None] <= width / 2 + 0.002, patch, 0).max(axis=1)

    ways = np.stack([ridge[count:], ridge[count::-1]])
    change = np.diff(ways, axis=1)
    ends = (np.abs(change) > _RIDGE_BREAK_M) | (ways[:, 1:] < MIN_OBJECT_HEIGHT_M)
    on_object = ~np.logical_or.accumulate(ends, axis=1)
    lengths = on_object.sum(axis=1)
    lever = np.abs(lengths[0] - lengths[1]) * _RIDGE_STEP_M / 2
    beyond = np.take_along_axis(change, np.minimum(lengths, count - 1)[:, None], axis=1)[:, 0]
    return lever, beyond.max(axis=0)
