"""`roi`: find each object's rotated box, then look for grasps inside that box alone."""

from dataclasses import replace
from pathlib import Path

from grasp_core.grasp import Detection
from grasp_core.gripper import GripperModel
from grasp_perception.filter import GraspFilter
from grasp_perception.learned.finder import networks_of
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.proposal import near_targets, on_whole_view, propose
from grasp_perception.learned.regions import Regions
from grasp_perception.view import View


class Roi:
    def __init__(
        self, gripper: GripperModel, weights: str | Path | None = None, target: str | None = None
    ) -> None:
        first_stage, self._second_stage = networks_of("roi", weights)
        self._regions = Regions(first_stage, self._second_stage, target)
        self._fitter, self._filter = Fitter(gripper), GraspFilter(gripper)

    def propose(self, view: View) -> Detection:
        """Without a target, and with nothing to pick in the boxes, it searches the whole view."""
        overhead = Overhead(view)
        reading = self._regions.search(overhead.snapshot, near_targets(overhead))
        found = propose(reading, overhead, self._fitter)
        if (target := self._regions.target) and not reading.rectangles:
            reason = f"the {target} is covered" if reading.boxes else f"no {target} in sight"
            return replace(found, rejected={reason: 1})
        if target or self._filter.apply(found.grasps, view).grasps:
            return found
        return on_whole_view(self._second_stage, overhead, self._fitter)
