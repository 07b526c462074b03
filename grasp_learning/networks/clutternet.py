"""`clutternet`: from the heights around one grasp to what that grasp will do."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from grasp_core.files import Model
from grasp_learning.data import Example
from grasp_learning.data.tries import Try, TryCrops
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.layers import conv, readout
from grasp_perception.clutter.sections import CEILING, PADS, SHAPE, SURFACE, TABLE
from grasp_perception.learned.weights import Design
from grasp_sim.probe import Result

# The share of its merit that a lift loses by lacking each of these.
_COSTS = {Result.ALONE: 0.25, Result.FIRM: 0.2, Result.CALM: 0.08, Result.STILL: 0.04}
_PARTS = Result.LIFTED, *_COSTS
_MISHAPS = 0.01  # of the tries fail for no reason that a view shows, and are not to be learnt
_MERIT_LIMIT = 1e-4
_WIDTHS = (32, 48, 64, 192)

# Each input is a sum of the section's planes, over the length that it is sensitive within.
_INPUTS = (
    ({SURFACE: 1}, 0.008),
    ({SURFACE: 1}, 0.04),
    ({CEILING: 1, SURFACE: -1}, 0.02),
    ({SURFACE: 1, TABLE: -1}, 0.015),
    ({TABLE: 1}, 0.06),
    ({PADS: 1}, 0.04),
)


class ClutterNet(Net):
    """Gives logits: of the chance of success, then of each part of the probe's result.

    The chance is a rising function of one merit that weighs those parts, fitted to the lifts. So
    the order of grasps heeds them all, and their scores are still calibrated.
    """

    class Options(Model):
        pass

    cropper, labels, fixed_side, scored_crops = TryCrops(), "tries", True, 4000
    recipes: ClassVar = {
        "compact": Recipe("depth", (SHAPE[1],), 20, batch=256, rate=6e-3, crops_per_file=150)
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        first, second, third, last = _WIDTHS
        mixing = [
            [signs.get(plane, 0) / unit for plane in range(PADS + 1)] for signs, unit in _INPUTS
        ]
        self.mixing: Tensor
        self.register_buffer("mixing", torch.tensor(mixing)[..., None, None])
        self.layers = nn.Sequential(
            nn.Conv2d(len(_INPUTS), first, 4, 2, 1, bias=False),
            nn.BatchNorm2d(first),
            nn.ReLU(inplace=True),
            conv(first, second, stride=2),
            conv(second, second),
            conv(second, third, stride=2),
            nn.Conv2d(third, last, (SHAPE[0] // 8, SHAPE[1] // 8), bias=False),
            nn.BatchNorm2d(last),
            nn.ReLU(inplace=True),
            conv(last, last, 1),
        )
        self.readouts = readout(last, len(_PARTS))
        self.calibration = nn.Parameter(torch.tensor([1.0, 0.0]))

    def forward(self, image: Tensor) -> Tensor:
        with torch.autocast(image.device.type, enabled=False):
            inputs = functional.conv2d(image, self.mixing).tanh()
        features = self.layers(inputs)
        with torch.autocast(image.device.type, enabled=False):
            parts = self.readouts(features.float())
            lifted, *others = parts.detach().sigmoid().split(1, dim=1)
            lost = sum(cost * (1 - it) for cost, it in zip(_COSTS.values(), others, strict=True))
            merit = (lifted * (1 - lost)).logit(_MERIT_LIMIT)
            return torch.cat([self.calibration[0] * merit + self.calibration[1], parts], dim=1)

    def losses(self, output: Tensor, crops: Sequence[Try]) -> dict[str, Tensor]:
        true = _flags(crops, output)
        misses = functional.binary_cross_entropy_with_logits(
            output[:, 2:, 0, 0], true[:, 1:], reduction="none"
        )
        lifts = (1 - _MISHAPS) * output[:, :2, 0, 0].sigmoid()
        chance, lifted = (
            -torch.where(true[:, :1] > 0, lifts, 1 - lifts).clamp(min=1e-9).log().mean(0)
        )
        others = (misses * true[:, :1]).mean(dim=0)  # only a lift has these
        names = (str(part.name).lower() for part in _COSTS)
        return {"chance": chance, "lifted": lifted, **dict(zip(names, others, strict=True))}

    def score(self, examples: Sequence[Example]) -> float:
        """The share of the variance of the lifts that its chances explain."""
        output, crops = self.on_crops(examples)
        lifted = _flags(crops, output)[:, 0]
        error = (output[:, 0, 0, 0].sigmoid() - lifted).square().mean()
        return float((1 - error / lifted.var().clamp(min=1e-6)).clamp(min=0))


def _flags(crops: Sequence[Try], like: Tensor) -> Tensor:
    results = torch.tensor([crop.result for crop in crops])
    return (results[:, None] & torch.tensor(_PARTS) > 0).to(like)
