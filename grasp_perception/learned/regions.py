"""`roi`'s two stages: each object's box, then the grasps in a crop that is white around it."""

from dataclasses import replace

import cv2
import numpy as np

from grasp_core.errors import UnknownNameError
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle, suppress
from grasp_perception.learned.decoding import maps_of
from grasp_perception.learned.finder import find_boxes
from grasp_perception.learned.owners import Owners
from grasp_perception.learned.sheet import Placed, Reading
from grasp_perception.learned.snapshot import Snapshot, shift
from grasp_perception.learned.weights import Network

MIN_TARGET_GRASP = 0.2  # weaker ones mostly fail, or take what lies on the target

_LOWEST_VOTE = 0.15
_MIN_RIVAL_SCORE = 0.2  # for a box to claim a surface
_MIN_SCORE = 0.35
_MIN_TARGET_SCORE = 0.5  # picking the wrong object is worse than looking again
_SAME_OBJECT_JACCARD = 0.6
_MAX_BOXES = 30
_SIDE_PX = {"compact": 128, "paper": 300}
_RECTANGLES_PER_BOX = 30


class Regions:
    def __init__(self, boxes: Network, grasps: Network, target: str | None = None) -> None:
        self._boxes, self._grasps = boxes, grasps
        self.target = "_".join(target.lower().split()) if target else None
        if self.target and self.target not in boxes.design.classes:
            raise UnknownNameError("target", str(target), boxes.design.classes)

    def search(self, snapshot: Snapshot, where: Array) -> Reading:
        """Each rectangle has its object's class, where that is clear. `where` is a uint8 mask
        for their centres."""
        in_any_class = find_boxes(self._boxes, snapshot, _LOWEST_VOTE)
        seen = suppress(in_any_class, _SAME_OBJECT_JACCARD)[:_MAX_BOXES]
        owners = Owners(snapshot, [box for box in seen if box.score >= _MIN_RIVAL_SCORE])
        boxes, rectangles, placed = list(filter(self._wanted, seen)), [], []
        for box in boxes:
            found, maps = self._within(box, snapshot, where)
            placed.append(maps)
            for grasp in found:
                owner = owners.of(grasp)
                if not self.target:
                    rectangles.append(replace(grasp, label=owner.label if owner else ""))
                elif owner is box and (score := grasp.score * box.score**2) >= MIN_TARGET_GRASP:
                    rectangles.append(replace(grasp, label=box.label, score=score))
        if rectangles:
            return Reading(sorted(rectangles, key=lambda it: -it.score), placed, boxes)
        sought = self.target or "known object"
        reason = f"no free grasp on the {sought}" if boxes else f"no {sought} in sight"
        return Reading([], placed, boxes, reason)

    def _within(
        self, box: Rectangle, snapshot: Snapshot, where: Array
    ) -> tuple[list[Rectangle], Placed]:
        """The crop is not turned, so its pixels map straight back."""
        size = np.maximum(np.ptp(box.corners, axis=0), _SIDE_PX[self._grasps.design.size])
        x, y = np.rint(np.array([box.x, box.y]) - size / 2).astype(int).tolist()
        inward, shape = shift(-x, -y), (int(size[1]), int(size[0]))
        maps = maps_of(self._grasps, snapshot.warped(inward, shape).isolated(box.moved(inward)))
        inside = cv2.warpAffine(where, inward, shape[::-1]) * box.moved(inward).mask(shape)
        found = maps.rectangles(_RECTANGLES_PER_BOX, inside)
        return [grasp.moved(shift(x, y)) for grasp in found], (maps, (x, y))

    def _wanted(self, box: Rectangle) -> bool:
        if self.target:
            return box.label == self.target and box.score >= _MIN_TARGET_SCORE
        return box.score >= _MIN_SCORE
