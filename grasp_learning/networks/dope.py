"""`dope`: belief maps of a cuboid's corners and centre, and the vector fields that join them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_learning.data import Example
from grasp_learning.data.example import workpieces_of
from grasp_learning.data.photo_crops import PoseCrop, PoseCrops
from grasp_learning.evaluation import poses
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.layers import conv, enlarge, readout
from grasp_learning.networks.resnet import ResNet
from grasp_perception.learned.weights import Design
from grasp_perception.poses.beliefs import (
    CORNERS,
    FIELD_UNITS_PX,
    SHARED_PLANES,
    STRIDE_PX,
    cell_centers,
)
from grasp_perception.poses.finder import PoseFinder

_VGG19 = (64, 64, 0, 128, 128, 0, 256, 256, 256, 256, 0, 512, 512)  # its first ten; 0 is a pooling
_SIGMA_PX = 6.0
_MIN_BELIEF = 0.2  # a cell with this much learns its keypoint's vectors
_NEIGHBOURS = np.arange(CORNERS)[:, None] ^ np.array([4, 2, 1])
_FIELDS = SHARED_PLANES - CORNERS
_IS_OFFSET = np.append(np.tile(np.arange(len(FIELD_UNITS_PX)) < 2, CORNERS), [True, True])
_WEIGHTS = {"belief": 1.0, "offset": 6.0, "vector": 6.0}
_EARLY_STAGE_SHARE = 0.3


class Features(nn.Module):
    """A cut backbone's, at a stride of 8."""

    def __init__(self, backbone: str, planes: int, width: int) -> None:
        super().__init__()
        self.backbone: nn.Module
        if backbone == "vgg19":
            layers: list[nn.Module] = []
            for outputs in _VGG19:
                step = [nn.Conv2d(planes, outputs, 3, padding=1), nn.ReLU()] if outputs else []
                layers, planes = layers + (step or [nn.MaxPool2d(2)]), outputs or planes
            self.backbone, widths = nn.Sequential(*layers), [planes]
        else:
            self.backbone = resnet = ResNet(planes, backbone)
            widths = list(resnet.widths[1:])
        self.narrow = nn.ModuleList(conv(each, width, 1) for each in widths)

    def forward(self, image: Tensor) -> Tensor:
        if len(self.narrow) == 1:
            return self.narrow[0](self.backbone(image))
        _, fine, coarse = self.backbone(image)
        return self.narrow[0](fine) + enlarge(self.narrow[1](coarse), 2)


class Stage(nn.Module):
    """At the paper's size, beliefs and fields have a branch each. Compact, they share one."""

    def __init__(self, inputs: int, width: int, compact: bool, first: bool) -> None:
        super().__init__()
        shapes = [(3, 1), (3, 2), (3, 1)] if compact else [(3, 1)] * 3 if first else [(7, 1)] * 5
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Identity() if first else conv(inputs, width, 1),
                *(conv(width, width, kernel, dilation=step) for kernel, step in shapes),
                conv(width, 2 * width, 1),
            )
            for _ in range(1 if compact else 2)
        )
        self.beliefs, self.fields = readout(2 * width, CORNERS, -4.0), readout(2 * width, _FIELDS)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The planes that all classes share, and the features that their centres are read from."""
        ends = [branch(features) for branch in self.branches]
        return torch.cat([self.beliefs(ends[0]), self.fields(ends[-1])], dim=1), ends[0]


class Dope(Net):
    class Options(Model):
        backbone: Literal["resnet18", "resnet34", "vgg19"] = "resnet18"
        stages: int = Field(default=2, ge=1, le=6)
        symmetric: bool = True

    cropper, labels = PoseCrops(), "poses"
    recipes: ClassVar = {
        "paper": Recipe("rgb", (320,), 60, rate=1e-4, optimizer="adam"),
        "compact": Recipe("rgb", (128,)),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.options, width = self.Options(**design.options), 96 if self.compact else 128
        self.features = Features(self.options.backbone, self.planes, width)
        stages = range(self.options.stages)
        self.stages = nn.ModuleList(
            Stage(3 * width + SHARED_PLANES, width, self.compact, not index) for index in stages
        )
        self.readouts = nn.ModuleList(readout(2 * width, len(design.classes), -4.0) for _ in stages)

    @classmethod
    def learnt_from(cls, examples: Sequence[Example], earlier: Design) -> dict[str, Any]:
        named = workpieces_of(examples)
        known = {workpiece.name: workpiece for workpiece in earlier.workpieces}
        named = known | named if named.keys() <= known.keys() else dict(sorted(named.items()))
        return {"classes": tuple(named), "workpieces": tuple(named.values())}

    def forward(self, image: Tensor) -> Tensor:
        """In training, every stage's planes, one after another. Otherwise the last stage's."""
        inputs = features = self.features(image)
        outputs = []
        for stage, centers in zip(self.stages, self.readouts, strict=True):
            shared, hidden = stage(inputs)
            outputs.append(torch.cat([shared, centers(hidden)], dim=1).float())
            inputs = torch.cat([features, hidden, shared], dim=1)
        return torch.cat(outputs, dim=1) if self.training else outputs[-1]

    def losses(self, output: Tensor, crops: Sequence[PoseCrop]) -> dict[str, Tensor]:
        made = [targets_of(crop, self.design.classes, self.options.symmetric) for crop in crops]
        belief, counted, fields, weights = (
            torch.from_numpy(np.stack(each)).to(output)[:, None] for each in zip(*made, strict=True)
        )
        stages = output.unflatten(1, (len(self.stages), -1))
        logits = torch.cat([stages[:, :, :CORNERS], stages[:, :, SHARED_PLANES:]], dim=2)
        focal = cross_entropy(logits, belief.expand_as(logits), reduction="none")
        focal = focal * (logits.sigmoid() - belief) ** 2 * counted / belief.sum().clamp(min=1)
        errors = (stages[:, :, CORNERS:SHARED_PLANES] - fields).abs() * weights
        errors = errors.sum(dim=(0, 3, 4))
        offsets = torch.from_numpy(_IS_OFFSET).to(output.device)
        parts = {"belief": 4 * focal.sum(dim=(0, 2, 3, 4))}
        for name, planes in (("offset", offsets), ("vector", ~offsets)):
            parts[name] = errors[:, planes].sum(dim=1) / weights[:, :, planes].sum().clamp(min=1)
        shares = output.new_tensor([_EARLY_STAGE_SHARE] * (len(self.stages) - 1) + [1])
        return {name: _WEIGHTS[name] * part @ shares for name, part in parts.items()}

    def score(self, examples: Sequence[Example]) -> float:
        finder = PoseFinder(self.as_network())
        return poses.area([it.add_s for it in poses.measure(finder, examples).color])

    def imagenet(self) -> tuple[str, Mapping[str, str]] | None:
        vgg = self.options.backbone == "vgg19"
        return self.options.backbone, {"features.backbone.": "features." if vgg else ""}


def targets_of(crop: PoseCrop, classes: Sequence[str], symmetric: bool) -> tuple[Array, ...]:
    """The belief maps and where they count, and the fields and their weights.

    Every cell is held to the nearest true keypoint of its kind. With `symmetric`, those of all the
    poses that look the same are true, so that each of these poses costs the same.
    """
    shape = np.array(crop.snapshot.shape) // STRIDE_PX
    cells = cell_centers(*shape).reshape(-1, 2)
    belief, ignored = np.zeros((2, CORNERS + len(classes), len(cells)), np.float32)
    fields, weights = np.zeros((2, _FIELDS, len(cells)), np.float32)
    for each in crop.objects:
        maps = [*range(CORNERS), CORNERS + classes.index(each.name)]
        for points in each.alike if symmetric else [each.labelled]:
            offsets = points[:, :, None] - cells.T
            near = np.exp(-(offsets**2).sum(axis=1) / (2 * _SIGMA_PX**2))
            if not each.counted:
                ignored[maps] = np.maximum(ignored[maps], near)
                continue
            belief[maps] = np.maximum(belief[maps], near)
            if near.max() < _MIN_BELIEF:
                continue
            ends = np.concatenate([np.tile(points[-1], (CORNERS, 1, 1)), points[_NEIGHBOURS]], 1)
            vectors = (ends - points[:CORNERS, None]).reshape(CORNERS, -1, 1).repeat(len(cells), 2)
            own = np.concatenate([offsets[:CORNERS], vectors], axis=1) / FIELD_UNITS_PX[:, None]
            own = np.vstack([*own, offsets[-1] / STRIDE_PX])
            near = near.repeat([len(FIELD_UNITS_PX)] * CORNERS + [2], axis=0)
            nearer = near > np.maximum(weights, _MIN_BELIEF)
            fields[nearer], weights[nearer] = own[nearer], near[nearer]
    counted = (ignored < 0.1) | (belief > _MIN_BELIEF)
    return tuple(planes.reshape(-1, *shape) for planes in (belief, counted, fields, weights))
