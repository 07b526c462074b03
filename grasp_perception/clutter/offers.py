"""The grasps along one approach that the fingers have room for, ready for the network."""

from dataclasses import dataclass, replace

import numpy as np

from grasp_core.grasp import Grasp
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.clutter.sections import PADS, SHAPE, read_sections, widths_met
from grasp_perception.clutter.slant import Slant
from grasp_perception.finger_room import above_table
from grasp_perception.finger_search import Candidates, FingerSearch

_SAME_M = 0.006


@dataclass(frozen=True, eq=False)
class Offers:
    slant: Slant
    candidates: Candidates  # in the slant's frame
    widths: Array
    sections: Array
    cramped: int  # places that had no room for the fingers

    def grasp(self, index: int, score: float, gripper: GripperModel) -> Grasp:
        """In the camera frame."""
        center, angle, opening, tip = self.candidates[index].columns
        pose = self.slant.heights.from_above(
            center, float(tip) + gripper.face.length / 2, float(angle)
        )
        return Grasp(pose, float(opening), score, float(self.widths[index]))


class OfferSearch:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper, self._search = gripper, FingerSearch(gripper)

    def find(self, slant: Slant, limit: int) -> Offers:
        """`limit` bounds the places that are searched, and the grasps that come of them."""
        found, cramped = self._search.find(slant.heights, slant.targets, limit)
        if not len(found.tip):
            return Offers(slant, found, found.tip, np.empty((0, PADS + 1, *SHAPE)), cramped)
        found = found[_first_of_each(found)[:limit]]
        sections = read_sections(slant, found, self._gripper)
        widths = widths_met(sections, found.opening)

        # The table is highest under one corner of the closed fingertips.
        corner = np.abs(np.sin(found.angle)) * self._gripper.face.width / 2
        table = slant.table_under(found.center[:, 0] + corner)
        tips = table + above_table(found.tip - table, widths, self._gripper)
        sections[:, :PADS] -= (tips - found.tip).astype(np.float32)[:, None, None, None]
        return Offers(slant, replace(found, tip=tips), widths, sections, cramped)


def _first_of_each(found: Candidates) -> Array:
    """Neighbouring seeds lead to the same grasp. The indices keep their order."""
    cells = np.rint(np.column_stack([found.center / _SAME_M, found.tip / _SAME_M, found.angle * 6]))
    keys = cells @ 2000.0 ** np.arange(4)
    return np.sort(np.unique(keys, return_index=True)[1])
