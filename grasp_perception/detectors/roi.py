"""`roi`: find each object's rotated box, then look for grasps inside that box alone."""

from collections.abc import Iterator
from pathlib import Path

from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.fixtures import MIN_SCORE
from grasp_perception.learned.finder import networks_of
from grasp_perception.learned.proposal import RectangleProposer, read_whole
from grasp_perception.learned.regions import MIN_TARGET_GRASP, Regions
from grasp_perception.learned.sheet import Reading
from grasp_perception.learned.snapshot import Snapshot


class Roi(RectangleProposer):
    def __init__(
        self, gripper: GripperModel, weights: str | Path | None = None, target: str | None = None
    ) -> None:
        super().__init__(gripper, MIN_TARGET_GRASP if target else MIN_SCORE)
        first_stage, self._second_stage = networks_of("roi", weights)
        self._regions = Regions(first_stage, self._second_stage, target)

    def readings(self, snapshot: Snapshot, where: Array) -> Iterator[Reading]:
        yield self._regions.search(snapshot, where)
        if not self._regions.target:
            yield read_whole(self._second_stage, snapshot, where)
