"""`roi`: find each object's rotated box, then look for grasps inside that box alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grasp_core.grasp import Detection
from grasp_core.gripper import GripperModel
from grasp_core.rectangle import Rectangle
from grasp_perception.filter import GraspFilter
from grasp_perception.learned.decoding import decode_boxes
from grasp_perception.learned.finder import networks_of
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.proposal import near_targets, on_whole_view, propose
from grasp_perception.learned.regions import MIN_BOX_SCORE, class_named, grasps_in_boxes
from grasp_perception.view import View

_MIN_TARGET_SCORE = 0.55  # picking the wrong object is worse than looking again


class Roi:
    def __init__(
        self, gripper: GripperModel, weights: str | Path | None = None, target: str | None = None
    ) -> None:
        self._boxes, self._grasps = networks_of("roi", weights)
        self._fitter, self._filter = Fitter(gripper), GraspFilter(gripper)
        self._target = class_named(target, self._boxes) if target else None

    def propose(self, view: View) -> Detection:
        overhead = Overhead(view)
        output = self._boxes(overhead.snapshot)
        boxes = decode_boxes(output, self._boxes.design.classes, MIN_BOX_SCORE)
        if self._target:
            named = [b for b in boxes if b.label == self._target and b.score >= _MIN_TARGET_SCORE]
            found = self._within(named, overhead)
            return found if named else replace(found, rejected={f"no {self._target} in sight": 1})
        found = self._within(boxes, overhead)
        if self._filter.apply(found.grasps, view).grasps:
            return found
        return on_whole_view(self._grasps, overhead, self._fitter)

    def _within(self, boxes: Sequence[Rectangle], overhead: Overhead) -> Detection:
        where = near_targets(overhead)
        rectangles, maps = grasps_in_boxes(self._grasps, overhead.snapshot, boxes, where)
        return propose(rectangles, maps, overhead, self._fitter, boxes)
