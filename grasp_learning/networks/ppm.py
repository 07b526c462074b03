"""`ppm`: a ResNet, pyramid pooling, and three heads with a grasp at every pixel."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_learning.data.augment import Crop
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.layers import conv, enlarge, readout
from grasp_learning.networks.resnet import planar_resnet
from grasp_perception.learned.decoding import ANGLE_CLASSES
from grasp_perception.learned.maps import MAX_OPENING_PX
from grasp_perception.learned.weights import Design

_CELLS = (1, 2, 3, 6)
_LOSS_STRIDE = 2  # the loss is taken at every second pixel, which saves a quarter of a step
_DROPOUT = 0.05
_SIGMA_OF_RADIUS = 0.8
_FOCAL_GAMMA = 2
# Each loss's weight on the positive pixels' mean and on the negative ones'. Nearly all negatives
# are bare table, so it takes a large weight for the few on objects to count.
_WEIGHTS = {"confidence": (10.0, 250.0), "angle": (0.5, 0.5), "opening": (10.0, 0.1)}
_OPENING_KNEE = 0.03  # where Smooth L1 turns linear


class PyramidPooling(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(nn.Conv2d(width, width // len(_CELLS), 1) for _ in _CELLS)

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = features.shape[2:]
        spread = []
        for cells, level in zip(_CELLS, self.levels, strict=True):
            pooled = _averaging(rows, cells, features) @ features
            pooled = level(pooled @ _averaging(columns, cells, features).T).relu()
            spread.append(functional.interpolate(pooled, (rows, columns), mode="bilinear"))
        return torch.cat([features, *spread], dim=1)


def _averaging(length: int, cells: int, like: Tensor) -> Tensor:
    """(cells, length): adaptive average pooling as a matrix, which ONNX can do at any size."""
    starts = torch.arange(cells, device=like.device)[:, None] * length
    places = torch.arange(length, device=like.device) * cells
    inside = ((places + cells > starts) & (places < starts + length)).to(like.dtype)
    return inside / inside.sum(dim=1, keepdim=True)


class PlainPooling(nn.Module):
    """The ablation: one 3 x 3 pooling in the pyramid's place."""

    def __init__(self, width: int, kind: str) -> None:
        super().__init__()
        pool = nn.MaxPool2d(3, 1, 1) if kind == "max" else nn.AvgPool2d(3, 1, 1)
        self.level = nn.Sequential(pool, nn.Conv2d(width, width, 1), nn.ReLU())

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([features, self.level(features)], dim=1)


class Ppm(Net):
    class Options(Model):
        pooling: Literal["pyramid", "max", "average"] = "pyramid"

    recipes: ClassVar = {
        "paper": Recipe(
            "rgb", (320,), 100, batch=4, rate=1e-3, schedule="halving", optimizer="adam"
        ),
        "compact": Recipe("rgbd", (96, 128, 128, 128, 128, 128, 192)),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        pooling = self.Options(**design.options).pooling
        self.backbone = planar_resnet(self.planes, self.compact)
        fine, middle, coarse = self.backbone.widths
        wide, narrow, hidden = (64, 48, 32) if self.compact else (256, 128, 128)
        pyramid = pooling == "pyramid"
        self.pooling = PyramidPooling(coarse) if pyramid else PlainPooling(coarse, pooling)
        self.coarse, self.middle = conv(2 * coarse, wide, 1), conv(middle, wide, 1)
        self.merge, self.fine = conv(wide, narrow), conv(fine, narrow, 1)

        def head(outputs: int, bias: float) -> nn.Module:
            return nn.Sequential(
                conv(narrow, hidden), nn.Dropout2d(_DROPOUT), readout(hidden, outputs, bias)
            )

        self.confidence, self.opening = head(1, -2.0), head(1, -1.4)
        self.angle = head(ANGLE_CLASSES + 1, 0.0)

    def forward(self, image: Tensor) -> Tensor:
        fine, middle, coarse = self.backbone(image)
        features = enlarge(self.coarse(self.pooling(coarse)), 2) + self.middle(middle)
        features = enlarge(self.merge(features), 2) + self.fine(fine)
        confidence = self.confidence(features).sigmoid()
        attended = features * confidence
        maps = [confidence, self.opening(attended).sigmoid(), self.angle(attended)]
        factor = 4 // _LOSS_STRIDE if self.training else 4
        return enlarge(torch.cat(maps, dim=1).float().contiguous(), factor)

    def losses(self, output: Tensor, crops: Sequence[Crop]) -> dict[str, Tensor]:
        targets = torch.from_numpy(np.stack([targets_of(crop) for crop in crops])).to(output.device)
        confidence, opening, angle = targets.split(1, dim=1)
        first, second, logits = output.split([1, 1, ANGLE_CLASSES + 1], dim=1)
        surprise = functional.cross_entropy(logits, angle[:, 0].long(), reduction="none")
        smooth_l1 = functional.smooth_l1_loss
        errors = {
            "confidence": smooth_l1(first, confidence, reduction="none"),
            "angle": (1 - torch.exp(-surprise)) ** _FOCAL_GAMMA * surprise,
            "opening": smooth_l1(second, opening, reduction="none", beta=_OPENING_KNEE),
        }
        positive = (confidence.flatten() > 0).float()
        shares = torch.stack([side / side.sum().clamp(min=1) for side in (positive, 1 - positive)])
        return {
            name: shares @ error.flatten() @ error.new_tensor(_WEIGHTS[name])
            for name, error in errors.items()
        }

    def attended(self) -> list[nn.Module]:
        return [self.merge]

    def imagenet(self) -> tuple[str, Mapping[str, str]]:
        return self.backbone.name, {"backbone.": ""}


def targets_of(crop: Crop) -> Array:
    """(3, rows, columns) at the loss's stride: confidence, opening and angle class. Each grasp
    marks a disc with a quarter of its opening as radius; where two meet, the surer one wins."""
    cells = np.indices(np.array(crop.snapshot.shape) // _LOSS_STRIDE, np.float32)
    y, x = (cells + 0.5) * _LOSS_STRIDE - 0.5
    targets = np.zeros((3, *x.shape), np.float32)
    for grasp in crop.grasps:
        radius, distances = max(grasp.width / 4, _LOSS_STRIDE), np.hypot(x - grasp.x, y - grasp.y)
        confidence = np.exp(-((distances / (_SIGMA_OF_RADIUS * radius)) ** 2) / 2)
        wins = (distances <= radius) & (confidence > targets[0])
        targets[0, wins] = confidence[wins]
        targets[1, wins] = min(grasp.width / MAX_OPENING_PX, 1)
        targets[2, wins] = 1 + round(grasp.angle / np.pi * ANGLE_CLASSES) % ANGLE_CLASSES
    return targets
