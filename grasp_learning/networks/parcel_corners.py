"""`parcel`'s cascade: one network finds a face's corners in its box, and a second refines them."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from grasp_core.files import Model
from grasp_learning.data import Example
from grasp_learning.data.photo_crops import FaceCrop, FaceCrops
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.layers import REGRESSOR_WIDTH, readout, regressor
from grasp_perception.learned.weights import Design
from grasp_perception.parcels.corners import SIDE_PX, SQUARE_PX, UNIT_PX

_SLOPE = 0.5
_RELATIONSHIP = 4.0  # the weight of squared radians beside distances in the output's unit
_EPSILON = 1e-6
_NEAR_PX = 2.0  # in a crop


class RoughCorners(Net):
    class Options(Model):
        pass

    cropper, labels, fixed_side = FaceCrops(second_stage=False), "parcels", True
    recipes: ClassVar = {
        "paper": Recipe("rgb", (SIDE_PX,), 300, batch=64, rate=1e-3, optimizer="adam"),
        "compact": Recipe("rgbd", (SIDE_PX,), 100, batch=128, rate=4e-3),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        shape, scale = (SIDE_PX, SIDE_PX), 1 if self.compact else 2
        self.layers = regressor(self.planes, shape, nn.LeakyReLU(_SLOPE, inplace=True), scale)
        self.last = readout(REGRESSOR_WIDTH, 8)

    def forward(self, image: Tensor) -> Tensor:
        return self.last(self.layers(image)).float()

    def losses(self, output: Tensor, crops: Sequence[FaceCrop]) -> dict[str, Tensor]:
        return {"corners": root_mean_square(*_matched(output, crops)).mean()}

    def score(self, examples: Sequence[Example]) -> float:
        """The share of corners that it finds within two of a crop's pixels."""
        found, true = _matched(*self.on_crops(examples))
        return float(((found - true).norm(dim=2) * UNIT_PX < _NEAR_PX).float().mean())


class FineCorners(RoughCorners):
    class Options(Model):
        relationship: bool = True

    cropper = FaceCrops(second_stage=True)

    def losses(self, output: Tensor, crops: Sequence[FaceCrop]) -> dict[str, Tensor]:
        if not self.Options(**self.design.options).relationship:
            return super().losses(output, crops)
        return {"corners": relationship_loss(*_matched(output, crops)).mean()}


def root_mean_square(found: Tensor, true: Tensor) -> Tensor:
    """For each of the (n, 4, 2) corners."""
    return (((found - true) ** 2).sum(dim=2).mean(dim=1) + _EPSILON).sqrt()


def relationship_loss(found: Tensor, true: Tensor) -> Tensor:
    """Adds each edge's error in direction, and how far opposite edges are from parallel.

    Directions stand in for the paper's slopes, which a vertical edge does not have.
    """
    edges, true_edges = (normalize(it.roll(-1, 1) - it, dim=2) for it in (found, true))
    askew = ((edges - true_edges) ** 2).sum(dim=2).mean(dim=1)
    splayed = ((edges[:, :2] + edges[:, 2:]) ** 2).sum(dim=2).mean(dim=1)
    apart = (((found - true) ** 2).sum(dim=2) + _EPSILON).sqrt().mean(dim=1)
    return (apart + _RELATIONSHIP * (askew + splayed)).sqrt()


def _matched(output: Tensor, crops: Sequence[FaceCrop]) -> tuple[Tensor, Tensor]:
    """The found and the true corners. Any true corner may be the first, so the nearest is."""
    found = output.view(-1, 4, 2) + output.new_tensor(SQUARE_PX / UNIT_PX)
    true = output.new_tensor(np.stack([crop.face for crop in crops]) / UNIT_PX)
    orders = torch.stack([true.roll(first, 1) for first in range(4)])
    nearest = ((orders - found) ** 2).sum(dim=(2, 3)).argmin(dim=0)
    return found, orders[nearest, torch.arange(len(true))]
