"""`ppm` and `centernet`: one network each, on the whole view."""

from collections.abc import Iterator
from pathlib import Path

from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.learned.finder import networks_of
from grasp_perception.learned.proposal import RectangleProposer, read_whole
from grasp_perception.learned.sheet import Reading
from grasp_perception.learned.snapshot import Snapshot


class _OneStage(RectangleProposer):
    name: str

    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        super().__init__(gripper)
        (self._network,) = networks_of(self.name, weights)

    def readings(self, snapshot: Snapshot, where: Array) -> Iterator[Reading]:
        yield read_whole(self._network, snapshot, where)


class Ppm(_OneStage):
    name = "ppm"


class CenterNet(_OneStage):
    name = "centernet"
