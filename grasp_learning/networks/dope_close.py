"""`dope`'s second network: a workpiece's whole pose, straight from a close-up of it."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from grasp_core.files import Model
from grasp_learning.data import Example
from grasp_learning.data.close_ups import CloseUp, CloseUps
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.dope import Dope
from grasp_learning.networks.layers import REGRESSOR_WIDTH, readout, regressor
from grasp_perception.learned.weights import Design
from grasp_perception.poses.close_up import LOG_UNIT, NUMBERS, SHAPE

_WEIGHTS = {"place": 0.5, "distance": 3.0, "rotation": 2.0}
_NEAR = 0.02  # of the distance


class DopeClose(Net):
    class Options(Model):
        pass

    cropper, labels, fixed_side = CloseUps(), "poses", True
    recipes: ClassVar = {"compact": Recipe("rgb", (SHAPE[1],), 100, batch=64, rate=4e-3)}

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.layers = regressor(self.planes, SHAPE, nn.ReLU(inplace=True))
        self.readouts = readout(REGRESSOR_WIDTH, NUMBERS * len(design.classes))

    @classmethod
    def learnt_from(cls, examples: Sequence[Example], earlier: Design) -> dict[str, Any]:
        return Dope.learnt_from(examples, earlier)

    def forward(self, image: Tensor) -> Tensor:
        features = self.layers(image)
        with torch.autocast(image.device.type, enabled=False):  # 8 bits are too few for a distance
            return self.readouts(features.float())

    def losses(self, output: Tensor, crops: Sequence[CloseUp]) -> dict[str, Tensor]:
        errors = self._errors(output, crops)
        return {name: weight * errors[name].mean() for name, weight in _WEIGHTS.items()}

    def score(self, examples: Sequence[Example]) -> float:
        """The share of distances that it gets within 2%."""
        errors = self._errors(*self.on_crops(examples))
        return float((errors["distance"] * LOG_UNIT < _NEAR).float().mean())

    def _errors(self, output: Tensor, crops: Sequence[CloseUp]) -> dict[str, Tensor]:
        """Against the nearest of the poses that look the same."""
        kinds = [self.design.classes.index(crop.workpiece.name) for crop in crops]
        found = output.view(len(crops), -1, NUMBERS)[range(len(crops)), kinds]
        most = max(len(crop.numbers) for crop in crops)
        true = np.stack([np.resize(crop.numbers, (most, NUMBERS)) for crop in crops])
        misses = found[:, None] - output.new_tensor(true)
        turns = misses[..., 3:].unflatten(2, (2, 3)).norm(dim=3).sum(dim=2)
        place, distance = misses[:, 0, :2].abs().sum(dim=1), misses[:, 0, 2].abs()
        return {"place": place, "distance": distance, "rotation": turns.amin(dim=1)}
