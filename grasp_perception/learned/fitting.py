"""The step from a rectangle to a metric grasp: its depth, its opening and the fingers' depth."""

from collections.abc import Sequence

import numpy as np

from grasp_core.cleaning import MIN_OBJECT_HEIGHT_M
from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.distinct import distinct_best
from grasp_perception.finger_room import LOWEST_TIP_M, STEP_M, FingerRoom, above_table
from grasp_perception.fixtures import MIN_SCORE
from grasp_perception.patches import read_patches

_MAX_GRASPS = 20
_SLACK_STEPS = np.arange(-4, 8)  # how far a finger may stand from the rectangle's edge
_MARGIN_STEPS = 2  # of further room inside a finger, where there is any
_DEPTH_M = (0.02, 0.042)  # of the fingertips under the object's top, from narrow to wide
_DEPTH_PER_OPENING = 0.52
_COST_OF_STEP_M = 0.0004  # the finger depth that is worth one step of slack
_COST_OF_NO_MARGIN_M = 0.0015
_WIDENING_M = 0.012  # an opening this much wider than the rectangle halves the score
_LEDGE_M = 0.004
_LEDGE_WIDTH_M = 0.012
_LEDGE_TRUST = 0.3
_MIN_HOLD_M = 0.002


class Fitter:
    """It keeps a rectangle's line and angle, and sets each finger down near its own edge."""

    def __init__(self, gripper: GripperModel, min_score: float = MIN_SCORE) -> None:
        self._gripper, self._room, self._min_score = gripper, FingerRoom(gripper), min_score
        self._across = np.arange(-self._room.reach, self._room.reach + 1) * STEP_M

    def fit(self, rectangles: Sequence[Rectangle], heights: HeightMap) -> Detection:
        """From rectangles in metres on the table. A score falls as far as the grasp has to
        differ from its rectangle: in depth, or in opening."""
        if not rectangles:
            return Detection([])
        numbers = np.array([(it.x, it.y, it.width, it.angle, it.score) for it in rectangles])
        center, (opening, angle, score) = numbers[:, :2], numbers[:, 2:].T
        opening = np.minimum(opening, self._gripper.max_opening)
        along = np.linspace(-0.5, 0.5, 5) * self._gripper.face.width
        patch = read_patches(heights, heights.surface, center, angle, along, self._across)
        profile, across = patch.max(axis=0), self._across[:, None]
        top = _top(profile, across / opening)

        wanted = np.maximum(top - np.clip(_DEPTH_PER_OPENING * opening, *_DEPTH_M), LOWEST_TIP_M)
        ahead, behind, tip = self._place(self._room.floors(heights, center, angle), opening, wanted)
        between = np.where((across <= ahead) & (across >= -behind), profile, 0)
        width = np.minimum(_span(between > tip + 0.001), ahead + behind)
        reached = (top - tip) / np.maximum(top - wanted, 1e-6)
        tip = above_table(tip, width, self._gripper)
        # Closing fingertips advance, and would ride up on something that ends level with them.
        ledge = _span(between > np.maximum(tip - _LEDGE_M, 0.001)) - _span(between > tip + _LEDGE_M)
        widened = 0 if self._gripper.binary else np.maximum(ahead + behind - opening, 0)
        score = score * reached.clip(0, 1) ** 2 / (1 + (widened / _WIDENING_M) ** 2)
        score *= np.where((ledge > _LEDGE_WIDTH_M) & (top > tip + 2 * _LEDGE_M), _LEDGE_TRUST, 1)

        empty = top < MIN_OBJECT_HEIGHT_M
        fits = ~empty & (top - tip >= _MIN_HOLD_M)
        strong = fits & (score >= self._min_score)
        center = center + ((ahead - behind) / 2 * np.array([np.cos(angle), np.sin(angle)])).T
        grasps = []
        for i in distinct_best(center, angle, score * strong, _MAX_GRASPS):
            pose = heights.from_above(center[i], tip[i] + self._gripper.face.length / 2, angle[i])
            gap, label = float(ahead[i] + behind[i]), rectangles[i].label
            grasps.append(Grasp(pose, gap, float(score[i]), float(width[i]), label))
        counts = {"nothing between the fingers": empty, "no room for the fingers": ~empty & ~fits}
        counts["weak hold"] = fits & ~strong
        return Detection(grasps, {reason: int(which.sum()) for reason, which in counts.items()})

    def _place(self, floors: Array, opening: Array, wanted: Array) -> tuple[Array, Array, Array]:
        """How far the +x and the -x pad stand from the centre, and how low their tips then go."""
        room, each = self._room, np.arange(len(opening))
        if self._gripper.binary:
            opening = np.full_like(opening, self._gripper.max_opening)
        steps = np.rint(opening / 2 / STEP_M).astype(int) + _SLACK_STEPS[:, None]
        steps = steps.clip(_MARGIN_STEPS, room.reach - 1)
        tips = np.maximum(floors[:, steps, each], wanted)  # side, slack, rectangle
        tight = floors[:, steps - _MARGIN_STEPS, each] > tips + 0.001
        costs = _COST_OF_STEP_M * np.abs(_SLACK_STEPS)[:, None] + _COST_OF_NO_MARGIN_M * tight

        tip = np.maximum(tips[0][:, None], tips[1])  # slack ahead, slack behind, rectangle
        span = steps[:, None] + steps
        allowed = span == room.full if self._gripper.binary else span <= room.full
        tip = np.where(allowed, tip, np.inf)
        best = (tip + costs[0][:, None] + costs[1]).reshape(-1, len(each)).argmin(axis=0)
        ahead, behind = np.divmod(best, len(_SLACK_STEPS))
        return steps[ahead, each] * STEP_M, steps[behind, each] * STEP_M, tip[ahead, behind, each]


def _top(profile: Array, across: Array) -> Array:
    """The height of what each rectangle is around: its middle or, if it is hollow, its rim.
    `across` is in openings from the centre."""

    def highest(low: float, high: float) -> Array:
        return np.where((across >= low) & (across <= high), profile, 0).max(axis=0)

    return np.maximum(highest(-0.25, 0.25), np.minimum(highest(-0.42, 0), highest(0, 0.42)))


def _span(solid: Array) -> Array:
    """In metres, from the first true step of each column to the last."""
    steps = len(solid) - solid[::-1].argmax(axis=0) - solid.argmax(axis=0)
    return steps * solid.any(axis=0) * STEP_M
