"""`ppm` and `centernet`: one network each, on the whole view."""

from pathlib import Path

from grasp_core.grasp import Detection
from grasp_core.gripper import GripperModel
from grasp_perception.learned.finder import networks_of
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.proposal import on_whole_view
from grasp_perception.view import View


class _OneStage:
    name: str

    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        (self._network,) = networks_of(self.name, weights)
        self._fitter = Fitter(gripper)

    def propose(self, view: View) -> Detection:
        return on_whole_view(self._network, Overhead(view), self._fitter)


class Ppm(_OneStage):
    name = "ppm"


class CenterNet(_OneStage):
    name = "centernet"
