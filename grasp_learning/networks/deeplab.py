"""`roi`'s second stage: DeepLabV3+ with four branches, which give a grasp at every pixel."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_learning.data.augment import Crop
from grasp_learning.data.rectangle_crops import RectangleCrops
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.ghostnet import GhostNet
from grasp_learning.networks.layers import conv, enlarge, readout
from grasp_learning.networks.resnet import ResNet, planar_resnet
from grasp_perception.learned.maps import MAX_OPENING_PX
from grasp_perception.learned.weights import Design

_RATES = (6, 12, 18)
_MARKED = (1 / 3, 0.6)  # the share of a rectangle's width and height that is a grasp's centre
_WEIGHTS = {"quality": 60.0, "angle": 1.0, "opening": 40.0}


class AtrousPyramid(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        atrous = [conv(inputs, width, 3, dilation=rate) for rate in _RATES]
        # In a small crop the outer taps see only padding, and never learn. They start at 0, so
        # that they add no noise in a larger picture.
        for branch in atrous:
            branch.get_parameter("0.weight").data *= nn.functional.pad(torch.ones(1, 1), [1] * 4)
        self.branches = nn.ModuleList([conv(inputs, width, 1), *atrous])
        self.whole = nn.Sequential(nn.Conv2d(inputs, width, 1), nn.ReLU())
        self.merge = conv((len(_RATES) + 2) * width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        parts = [branch(features) for branch in self.branches]
        whole = self.whole(features.mean((2, 3), keepdim=True))
        return self.merge(torch.cat([*parts, whole.expand_as(parts[0])], dim=1))


class DeepLab(Net):
    class Options(Model):
        backbone: Literal["resnet", "ghostnet"] = "resnet"

    cropper = RectangleCrops("isolated")
    recipes: ClassVar = {
        "paper": Recipe("rgb", (320,), 300, batch=8, rate=1e-3, optimizer="adam"),
        "compact": Recipe("rgbd", (96, 128, 128, 128, 128, 128, 192)),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.backbone: ResNet | GhostNet
        if self.Options(**design.options).backbone == "resnet":
            self.backbone = planar_resnet(self.planes, self.compact)
        else:
            self.backbone = GhostNet(self.planes, self.compact, stages=3)
        fine, _, coarse = self.backbone.widths
        width, detail, hidden = (48, 32, 16) if self.compact else (256, 48, 256)
        self.pyramid, self.detail = AtrousPyramid(coarse, width), conv(fine, detail, 1)
        self.branches = nn.ModuleList(
            nn.Sequential(conv(width + detail, hidden), readout(hidden, 1, bias, kernel=3))
            for bias in (0.0, 0.0, 0.0, 0.2)
        )

    def forward(self, image: Tensor) -> Tensor:
        fine, _, coarse = self.backbone(image)
        features = torch.cat([enlarge(self.pyramid(coarse), 4), self.detail(fine)], dim=1)
        return enlarge(torch.cat([branch(features) for branch in self.branches], dim=1).float(), 4)

    def losses(self, output: Tensor, crops: Sequence[Crop]) -> dict[str, Tensor]:
        """Mean squares. Angle and opening have a true value only where there is a grasp."""
        targets = torch.from_numpy(np.stack([targets_of(crop) for crop in crops])).to(output.device)
        squares, marked = (output - targets) ** 2, targets[:, :1]
        at_grasps = (squares * marked).sum((0, 2, 3)) / marked.sum().clamp(min=1)
        errors = squares[:, 0].mean(), at_grasps[1] + at_grasps[2], at_grasps[3]
        return {name: _WEIGHTS[name] * error for name, error in zip(_WEIGHTS, errors, strict=True)}

    def attended(self) -> list[nn.Module]:
        return [self.pyramid]

    def imagenet(self) -> tuple[str, Mapping[str, str]] | None:
        resnet = self.backbone
        return (resnet.name, {"backbone.": ""}) if isinstance(resnet, ResNet) else None


def targets_of(crop: Crop) -> Array:
    """(4, rows, columns): quality, sine, cosine and opening; the mean where grasps overlap."""
    sums = np.zeros((4, *crop.snapshot.shape), np.float32)
    for grasp in crop.grasps:
        centre = replace(grasp, width=_MARKED[0] * grasp.width, height=_MARKED[1] * grasp.height)
        opening = min(grasp.width / MAX_OPENING_PX, 1)
        values = np.array([1, np.sin(2 * grasp.angle), np.cos(2 * grasp.angle), opening])
        rows, columns = np.nonzero(centre.mask(crop.snapshot.shape))
        sums[:, rows, columns] += values[:, None]
    return sums / np.maximum(sums[0], 1)
