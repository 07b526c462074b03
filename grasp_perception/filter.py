"""The filter that every detector's grasps pass: can this gripper get there and close?"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from grasp_core.frame import depth_noise
from grasp_core.grasp import Detection, Grasp, lift
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array, Pose
from grasp_perception.outline import SPACING_M, Outline
from grasp_perception.view import View

TABLE_CLEARANCE_M = 0.002

_MAX_TILT_RAD = np.radians(75)
_LIP_GAP_M = 0.012
_PROBE_STEP_M = 0.002
_MIN_HOLD_M = 0.002  # of an object, above the fingertips


class GraspFilter:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper
        self._outline = Outline(gripper)

    def apply(self, grasps: Iterable[Grasp], view: View) -> Detection:
        """The camera-frame grasps that pass, best first, and why the others did not."""
        objection = self.judge(view)
        judged = [(grasp, objection(grasp)) for grasp in self._best_first(grasps)]
        passed = [grasp for grasp, reason in judged if not reason]
        return Detection(passed, Counter(reason for _, reason in judged if reason))

    def best_score(self, grasps: Iterable[Grasp], view: View) -> float:
        """Of those that pass, or 0 if none does."""
        objection = self.judge(view)
        return next((grasp.score for grasp in self._best_first(grasps) if not objection(grasp)), 0)

    def judge(self, view: View) -> Callable[[Grasp], str | None]:
        """What speaks against a camera-frame grasp, if anything does."""
        # Grown by a cell, so that nothing slips between the outline's points.
        grown, heights = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), view.heights
        ceiling, surface = (cv2.dilate(grid, grown) for grid in (heights.ceiling, heights.surface))
        top = float(ceiling.max())
        return lambda grasp: self._objection(
            lift(grasp, heights.table_from_camera), view, ceiling, surface, top
        )

    def _best_first(self, grasps: Iterable[Grasp]) -> Iterator[Grasp]:
        for grasp in sorted(grasps, key=lambda grasp: -grasp.score):
            if self._gripper.binary:  # it approaches fully open, whatever was proposed
                grasp = replace(grasp, opening=max(grasp.opening, self._gripper.max_opening))
            yield grasp

    def _objection(
        self, grasp: Grasp, view: View, ceiling: Array, surface: Array, top: float
    ) -> str | None:
        heights, tool = view.heights, self._gripper.tool_pose(grasp)
        if grasp.opening > self._gripper.max_opening + 1e-4:
            return "too wide"
        if -tool.rotation[2, 2] < np.cos(_MAX_TILT_RAD):
            return "approach too flat"
        if not heights.sample(heights.region, grasp.pose.position[:2], False):
            return "outside the workspace"
        # The fingertips advance as they close, and go all the way if they miss the object.
        for gap, clearance in (
            (grasp.opening, TABLE_CLEARANCE_M),
            (grasp.width, TABLE_CLEARANCE_M),
            (0, 0),
        ):
            if self._outline.lowest(gap, tool) < clearance:
                return "hits the table"

        pad, steps = self._gripper.face, int(grasp.opening / _PROBE_STEP_M) + 2
        between = grasp.pose.apply(
            _between_pads(pad.width, pad.length, steps) * (grasp.opening, 1, 1)
        )
        if cup := self._gripper.cup:  # it is meant to touch, and the depth ripples about the face
            distance = heights.table_from_camera.position[2] - grasp.pose.position[2]
            ripple = 2 * float(depth_noise(distance))
            tool = tool.advanced(-cup.press - max(_LIP_GAP_M, ripple))
            between += ripple * tool.rotation[:, 2]
        swept = _sweep(self._outline.at(grasp.opening), tool, top)
        if (under := swept[:, 2] < heights.sample(ceiling, swept[:, :2], top)).any():
            blocked = swept[under]
            seen = blocked[:, 2] < heights.sample(surface, blocked[:, :2], 0)
            return "hits an object" if seen.any() else "enters unseen space"

        solid = between[:, 2] < heights.sample(heights.surface, between[:, :2], 0)
        if not solid.any():
            return "nothing between the fingers"
        if not heights.sample(view.targets, between[solid, :2], False).any():
            return "not on a target"
        return None


@lru_cache
def _between_pads(width: float, length: float, steps: int) -> Array:
    """Points in the grasp frame, across a gap of 1, at the pads' far end, middle and near end."""
    along = np.array([-1, 0, 1]) * width / 2
    deep = np.array([-1, 0, 1]) * (length / 2 - _MIN_HOLD_M)
    return np.stack(np.meshgrid(np.linspace(-0.5, 0.5, steps), along, deep), axis=-1).reshape(-1, 3)


def _sweep(points: Array, tool: Pose, top: float) -> Array:
    """The places under `top` that tool-frame `points` (n, 3) pass through as it approaches.

    Everything beneath the ceiling counts as solid, so a vertical approach needs its end alone.
    """
    placed = tool.rotation.astype(np.float32) @ points.T + tool.position.astype(np.float32)[:, None]
    back = -tool.rotation[:, 2].astype(np.float32)
    length = (top - placed[2].min(initial=top)) / back[2]
    if steps := int(length * np.hypot(*back[:2]) / SPACING_M):
        ways = back[:, None] * np.linspace(0, length, steps + 1, dtype=np.float32)
        placed = (placed.compress(placed[2] < top, axis=1)[:, None] + ways[..., None]).reshape(
            3, -1
        )
    return placed.compress(placed[2] < top, axis=1).T
