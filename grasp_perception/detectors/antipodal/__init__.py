"""`antipodal`: grasps from straight above, found in the height map. It needs no weights."""

from collections import Counter

import numpy as np

from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array
from grasp_perception.detectors.antipodal.quality import assess
from grasp_perception.distinct import distinct_best
from grasp_perception.finger_search import FingerSearch
from grasp_perception.fixtures import MIN_SCORE, doubted, likely_fixtures
from grasp_perception.view import View

_SEEDS = 320
_SEEDS_PER_GRASP = 16


class Antipodal:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper
        self._search = FingerSearch(gripper)

    def propose(self, view: View) -> Detection:
        """What looks like a fixture may be an object at the edge of the view, so it comes last."""
        fixed = likely_fixtures(view)
        loose = self._propose_on(view.targets & ~fixed, view.heights, _SEEDS)
        rest = self._propose_on(
            view.targets & fixed, view.heights, _SEEDS // 4 if loose.grasps else _SEEDS
        )
        rejected = Counter(loose.rejected) + Counter(rest.rejected)
        return Detection(loose.grasps + doubted(rest).grasps, rejected)

    def _propose_on(self, targets: Array, heights: HeightMap, seeds: int) -> Detection:
        if not targets.any():
            return Detection([])
        candidates, cramped = self._search.find(heights, targets, seeds)
        rejected = {"no room for the fingers": cramped}
        if not len(candidates.tip):
            return Detection([], rejected)
        scores, widths, tips = assess(candidates, heights, self._gripper)
        rejected["weak hold"] = int((scores < MIN_SCORE).sum())

        grasps = []
        strong = np.where(scores >= MIN_SCORE, scores, 0)
        limit = seeds // _SEEDS_PER_GRASP
        for index in distinct_best(candidates.center, candidates.angle, strong, limit):
            height = tips[index] + self._gripper.face.length / 2
            pose = heights.from_above(candidates.center[index], height, candidates.angle[index])
            opening = float(candidates.opening[index])
            grasps.append(
                Grasp(pose, opening, float(scores[index]), min(float(widths[index]), opening))
            )
        return Detection(grasps, rejected)
