"""What the planar detectors have in common: from a view, through rectangles, to grasps."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from grasp_core.grasp import Detection
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.filter import GraspFilter
from grasp_perception.fixtures import MIN_SCORE, TRUST, doubted, likely_fixtures
from grasp_perception.learned.decoding import maps_of
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.sheet import Reading, draw_sheet
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.learned.weights import Network
from grasp_perception.view import View

_RECTANGLES = 200
_GOOD_ENOUGH = 0.25  # a score after which no other search is made
_NEAR_TARGET_PX = 5  # the width of the band around a target's edge


class RectangleProposer(ABC):
    def __init__(self, gripper: GripperModel, min_score: float = MIN_SCORE) -> None:
        self._fitter, self._filter = Fitter(gripper, min_score), GraspFilter(gripper)
        self._min_score = min_score

    @abstractmethod
    def readings(self, snapshot: Snapshot, where: Array) -> Iterator[Reading]:
        """One, and any to fall back on. `where` is 1 where a grasp's centre may be, else 0."""

    def propose(self, view: View) -> Detection:
        """The search with the best grasp that the filter will pass. Likely fixtures come last."""
        fixed, tried = likely_fixtures(view), list[Detection]()
        for targets, on_fixtures in ((view.targets & ~fixed, False), (view.targets & fixed, True)):
            if on_fixtures and tried and self._min_score > TRUST:  # no grasp there could pass
                break
            best, chosen = 0.0, None
            for found in self._searches(replace(view, targets=targets)):
                tried.append(found := doubted(found, self._min_score) if on_fixtures else found)
                if (score := self._filter.best_score(found.grasps, view)) > best:
                    best, chosen = score, found
                if best >= _GOOD_ENOUGH:
                    break
            if chosen:
                return chosen
        rejected = sum((Counter(found.rejected) for found in tried), Counter[str]())
        grasps = [grasp for found in tried for grasp in found.grasps]
        return Detection(grasps, rejected, tried[0].draw_maps)

    def _searches(self, view: View) -> Iterator[Detection]:
        if not view.targets.any():
            return
        overhead = Overhead(view)
        targets = overhead.from_grid(view.targets.view(np.uint8))
        near_targets = cv2.dilate(targets, np.ones((_NEAR_TARGET_PX,) * 2, np.uint8))
        outlines, _ = cv2.findContours(near_targets, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.fillPoly(near_targets, outlines, (1,))  # a ring is held around its hole
        for reading in self.readings(overhead.snapshot, near_targets):
            on_table = [it.moved(overhead.table_from_pixels) for it in reading.rectangles]
            found = self._fitter.fit(on_table, view.heights)
            rejected = {reading.reason: 1} if reading.reason else found.rejected
            yield Detection(found.grasps, rejected, partial(draw_sheet, overhead.snapshot, reading))


def read_whole(network: Network, snapshot: Snapshot, where: Array) -> Reading:
    maps = maps_of(network, snapshot)
    return Reading(maps.rectangles(_RECTANGLES, where), [(maps, (0, 0))])
