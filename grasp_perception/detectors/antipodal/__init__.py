"""`antipodal`: grasps from straight above, found in the height map. It needs no weights."""

import numpy as np

from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array, Pose
from grasp_perception.detectors.antipodal.quality import assess
from grasp_perception.detectors.antipodal.search import Candidates, FingerSearch
from grasp_perception.view import View

_MAX_GRASPS = 24
_MIN_SCORE = 0.01
_ALIKE_M = 0.012
_ALIKE_RAD = np.radians(25)


class Antipodal:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper
        self._search = FingerSearch(gripper)

    def propose(self, view: View) -> Detection:
        candidates, cramped = self._search.find(view.heights, view.targets)
        rejected = {"no room for the fingers": cramped}
        if not len(candidates.tip):
            return Detection([], rejected)
        scores, widths, tips = assess(candidates, view.heights, self._gripper)
        rejected["weak hold"] = int((scores < _MIN_SCORE).sum())

        camera_from_table = view.heights.table_from_camera.inverse()
        grasps = []
        for index in _distinct_best(candidates, scores):
            (x, y), tip = candidates.center[index], tips[index]
            pose = Pose.from_rpy((x, y, tip + self._gripper.pad.length / 2), (np.pi, 0, candidates.angle[index]))
            opening = float(candidates.opening[index])
            width = min(float(widths[index]), opening)
            grasps.append(Grasp(camera_from_table @ pose, opening, float(scores[index]), width))
        return Detection(grasps, rejected)


def _distinct_best(candidates: Candidates, scores: Array) -> list[int]:
    left, chosen = np.where(scores >= _MIN_SCORE, scores, 0), list[int]()
    while left.any() and len(chosen) < _MAX_GRASPS:
        chosen.append(best := int(left.argmax()))
        near = np.linalg.norm(candidates.center - candidates.center[best], axis=1) < _ALIKE_M
        parallel = np.abs(np.cos(candidates.angle - candidates.angle[best])) > np.cos(_ALIKE_RAD)
        left[near & parallel] = 0
    return chosen
