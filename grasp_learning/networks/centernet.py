"""`centernet`: each grasp is a keypoint on a heat map, with its rectangle read off there."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_core.rectangle import MIN_JACCARD
from grasp_learning.data.augment import Crop
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.hourglass import RESNET18_NAMES, Hourglass
from grasp_learning.networks.layers import conv, readout
from grasp_perception.learned.decoding import SIZE_UNIT_PX, CenterNetMaps
from grasp_perception.learned.weights import Design

_STRIDE = CenterNetMaps.stride
_ALPHA, _BETA = 2, 4
_EPSILON = 1e-6
_MIN_HEAT = 0.2  # a cell this near to a keypoint learns its rectangle too
_WEIGHTS = {"offset": 0.3, "size": 4.0, "angle": 4.0}


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = nn.Conv2d(width, 1, 1)

    def forward(self, features: Tensor) -> Tensor:
        return features * self.weigh(features).sigmoid() + features


class CenterNet(Net):
    class Options(Model):
        attention: bool = True
        # The paper's sigmoid has to jump from 180 degrees to 0, and is wrong on the way.
        angle: Literal["sigmoid", "vector"] = "sigmoid"

    recipes: ClassVar = {
        "paper": Recipe("rgd", (512,), 100, batch=8, rate=1.25e-4, optimizer="adam"),
        "compact": Recipe("rgd", (96, 128, 128, 128, 160), options={"angle": "vector"}),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.options = self.Options(**design.options)
        self.backbone = Hourglass(self.planes, self.compact)
        width = self.backbone.width
        hidden = 32 if self.compact else width
        self.attention = Attention(width) if self.options.attention else nn.Identity()

        def head(outputs: int, bias: float, hidden: int) -> nn.Module:
            return nn.Sequential(conv(width, hidden), readout(hidden, outputs, bias))

        self.heat, self.offset = head(1, -4.0, hidden), head(2, 0.5, hidden // 2)
        self.shape = head(3 if self.options.angle == "sigmoid" else 4, 0.0, hidden)

    def forward(self, image: Tensor) -> Tensor:
        features = self.attention(self.backbone(image))
        shape = self.shape(features).float()
        angle = shape[:, 2:].sigmoid() if self.options.angle == "sigmoid" else shape[:, 2:]
        heat, offset = self.heat(features).float().sigmoid(), self.offset(features).float()
        return torch.cat([heat, offset, 1 + shape[:, :2], angle], dim=1)

    def losses(self, output: Tensor, crops: Sequence[Crop]) -> dict[str, Tensor]:
        targets = torch.from_numpy(np.stack([targets_of(crop) for crop in crops])).to(output.device)
        heat, angle = targets[:, :1], targets[:, 5:]
        if self.options.angle == "sigmoid":
            # Half a turn is no turn, and a radian counts as it does in the vector.
            turn = 2 * torch.pi * ((output[:, 5:] - angle / torch.pi + 0.5) % 1 - 0.5)
        else:
            turn = output[:, 5:] - torch.cat([torch.cos(2 * angle), torch.sin(2 * angle)], dim=1)
        offset, size = (output[:, 1:5] - targets[:, 1:5]).chunk(2, dim=1)
        weight = heat * (heat > _MIN_HEAT)
        weight = weight / weight.sum().clamp(min=1)
        errors = {"offset": offset, "size": size, "angle": turn}
        squares = {name: _WEIGHTS[name] * (weight * errors[name] ** 2).sum() for name in errors}
        return {"heat": focal_loss(output[:, :1], heat), **squares}

    def attended(self) -> list[nn.Module]:
        return [self.backbone]

    def imagenet(self) -> tuple[str, Mapping[str, str]] | None:
        names = {f"backbone.{own}": theirs for own, theirs in RESNET18_NAMES.items()}
        return ("resnet18", names) if self.compact else None


def focal_loss(predicted: Tensor, heat: Tensor) -> Tensor:
    keypoint = heat == 1
    missed = (1 - predicted) ** _ALPHA * torch.log(predicted + _EPSILON)
    false = (1 - heat) ** _BETA * predicted**_ALPHA * torch.log(1 - predicted + _EPSILON)
    return -torch.where(keypoint, missed, false).sum() / keypoint.sum().clamp(min=1)


def overlap_radius(width: float, height: float) -> float:
    """How far a rectangle can move along both its axes and keep MIN_JACCARD with itself."""
    shared = 2 * MIN_JACCARD / (1 + MIN_JACCARD) * width * height
    return (width + height - np.sqrt((width - height) ** 2 + 4 * shared)) / 2


def targets_of(crop: Crop) -> Array:
    """(6, rows, columns) at the stride: heat, offset, size, and the angle in radians."""
    rows, columns = np.indices(np.array(crop.snapshot.shape) // _STRIDE, np.float32)
    targets = np.zeros((6, *rows.shape), np.float32)
    for grasp in crop.grasps:
        x, y = grasp.x / _STRIDE, grasp.y / _STRIDE
        sigma = (2 * overlap_radius(grasp.width, grasp.height) / _STRIDE + 1) / 6
        heat = np.exp(-((columns - x // 1) ** 2 + (rows - y // 1) ** 2) / (2 * sigma**2))
        wins = heat > np.maximum(targets[0], _EPSILON)
        targets[:3, wins] = heat[wins], x - columns[wins], y - rows[wins]
        shape = grasp.width / SIZE_UNIT_PX, grasp.height / SIZE_UNIT_PX, grasp.angle
        targets[3:, wins] = np.array(shape)[:, None]
    return targets
