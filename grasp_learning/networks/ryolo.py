"""`roi`'s first stage, R-YOLOv4: a rotated box and a class for every object."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from grasp_core.files import Model
from grasp_core.rectangle import Rectangle
from grasp_learning.data import Example
from grasp_learning.data.augment import Crop
from grasp_learning.data.rectangle_crops import RectangleCrops
from grasp_learning.evaluation.scoring import score_boxes
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.box_loss import box_loss, skew_iou
from grasp_learning.networks.ghostnet import GhostNet
from grasp_learning.networks.layers import readout
from grasp_learning.networks.necks import Asff, PaNet, separable
from grasp_perception.learned.weights import Design

_STRIDES = (8, 16, 32)
_ANGLES_RAD = np.radians([-60, -30, 0, 30, 60, 90])
_UPRIGHT_RAD = np.radians([0, 90])
_MAX_TURN_RAD = np.radians(45)  # that a box can make from its anchor
_ANCHOR_REACH_RAD = np.radians(30)  # an anchor learns the boxes within this
# Each scale's anchors, as long and short edge in pixels.
_ANCHORS = (
    ((24, 12), (48, 14), (80, 14)),
    ((48, 32), (80, 28), (120, 32)),
    ((100, 70), (170, 60), (240, 140)),
)
_COMPACT_ANCHORS = (((48, 14),), ((72, 28),), ((140, 70),))
_MAX_RATIO = 2.0  # between a box's edge and its anchor's, unless no anchor is nearer
_WEIGHTS = {"box": 4.0, "object": 1.0, "class": 1.0}


class RotatedYolo(Net):
    class Options(Model):
        rotated: bool = True
        simam: bool = True
        asff: bool = True
        skew_loss: Literal["exponential", "linear"] = "exponential"

    cropper, labels = RectangleCrops("mosaic"), "boxes"
    recipes: ClassVar = {
        "paper": Recipe("rgb", (416,), 300, batch=8, rate=1e-3, optimizer="adam"),
        "compact": Recipe("rgbd", (128, 160), rate=3e-3),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.options = options = self.Options(**design.options)
        self.angles = _ANGLES_RAD if options.rotated else _UPRIGHT_RAD
        self.sizes = np.array(_COMPACT_ANCHORS if self.compact else _ANCHORS)
        widths = (64, 96, 96) if self.compact else (128, 256, 512)
        self.backbone = GhostNet(self.planes, self.compact)
        self.neck = PaNet(self.backbone.widths[1:], widths, self.compact, options.simam)
        self.blends = nn.ModuleList(Asff(widths, level) for level in range(3) if options.asff)
        anchors, self.fields = len(self.sizes[0]) * len(self.angles), 6 + len(design.classes)
        self.heads = nn.ModuleList(separable(width, 2 * width) for width in widths)
        self.readouts = nn.ModuleList(readout(2 * width, anchors * self.fields) for width in widths)
        for last in self.readouts:
            bias = last.get_parameter("bias").data.view(anchors, self.fields)
            bias[:, 5], bias[:, 6:] = -6, -np.log(len(design.classes))

    @classmethod
    def learnt_from(cls, examples: Sequence[Example], earlier: Design) -> dict[str, Any]:
        named = {box.rectangle.label for example in examples for box in example.boxes or ()}
        return {"classes": earlier.classes if named <= set(earlier.classes) else sorted(named)}

    def forward(self, image: Tensor) -> Tensor:
        """(n, boxes, fields), in the order of scale, row, column, anchor size and angle."""
        scales = self.neck(self.backbone(image)[1:])
        scales = [blend(scales) for blend in self.blends] or scales
        raw = [self.readouts[i](self.heads[i](each)).float() for i, each in enumerate(scales)]
        return torch.cat([self._boxes(each, level) for level, each in enumerate(raw)], dim=1)

    def _boxes(self, raw: Tensor, level: int) -> Tensor:
        count, _, rows, columns = raw.shape
        anchors = raw.new_tensor(
            [(*size, a) for size, a in product(self.sizes[level], self.angles)]
        )
        raw = raw.permute(0, 2, 3, 1).reshape(count, rows, columns, len(anchors), self.fields)
        right, down, size, turn, logits = raw.split([1, 1, 2, 1, self.fields - 5], dim=4)
        column = torch.arange(columns, device=raw.device)[:, None, None]
        row = torch.arange(rows, device=raw.device)[:, None, None, None]
        x = (column + 0.5 + 1.5 * right.tanh()) * _STRIDES[level]
        y = (row + 0.5 + 1.5 * down.tanh()) * _STRIDES[level]
        size = anchors[:, :2] * torch.exp(2 * torch.tanh(size / 2))
        angle = anchors[:, 2:] + turn.tanh() * (_MAX_TURN_RAD if self.options.rotated else 0)
        return torch.cat([x, y, size, angle, logits], dim=4).flatten(1, 3)

    def losses(self, output: Tensor, crops: Sequence[Crop]) -> dict[str, Tensor]:
        owners: dict[tuple[int, int], Rectangle] = {}
        counted = torch.ones(output.shape[:2])
        for index, crop in enumerate(crops):
            for box in crop.boxes:
                shape = box.rectangle if self.options.rotated else box.rectangle.upright()
                for row in self._rows_for(shape := shape.long_edge_first(), crop.snapshot.shape):
                    if box.difficult:
                        counted[index, row] = 0
                    else:
                        owners[index, row] = shape
        images, rows = torch.tensor(list(owners), dtype=torch.long).view(-1, 2).T
        found, truths = output[images, rows], list(owners.values())
        overlaps = skew_iou(found[:, :5], truths)
        wanted = torch.zeros_like(output[..., 5])
        wanted[images, rows], counted[images, rows] = 0.3 + 0.7 * overlaps, 1
        kinds = [self.design.classes.index(truth.label) for truth in truths]
        one_hot = torch.eye(len(self.design.classes))[kinds].to(output.device)
        sums = {
            "box": box_loss(found[:, :5], truths, overlaps, self.options.skew_loss).sum(),
            "object": cross_entropy(output[..., 5], wanted, counted.to(wanted), reduction="sum"),
            "class": cross_entropy(found[:, 6:], one_hot, reduction="sum"),
        }
        return {name: _WEIGHTS[name] * sums[name] / max(len(truths), 1) for name in sums}

    def _rows_for(self, box: Rectangle, shape: tuple[int, int]) -> Iterator[int]:
        """The output's rows that learn a box: the anchors like it, in the four nearest cells."""
        ratios = np.abs(np.log(self.sizes / (box.width, box.height))).max(axis=2)
        turns = np.abs((self.angles - box.angle + np.pi / 2) % np.pi - np.pi / 2)
        angles = np.flatnonzero(turns < _ANCHOR_REACH_RAD).tolist()
        sizes, first = ratios.shape[1], 0
        for stride, fits in zip(
            _STRIDES, ratios <= max(np.log(_MAX_RATIO), ratios.min()), strict=True
        ):
            rows, columns = shape[0] // stride, shape[1] // stride
            top, left = math.floor(box.y / stride - 0.5), math.floor(box.x / stride - 0.5)
            for row, column in product((top, top + 1), (left, left + 1)):
                if 0 <= row < rows and 0 <= column < columns:
                    for size, angle in product(np.flatnonzero(fits).tolist(), angles):
                        cell = first + row * columns + column
                        yield (cell * sizes + size) * len(self.angles) + angle
            first += rows * columns

    def score(self, examples: Sequence[Example]) -> float:
        return fmean([*score_boxes(self.as_network(), examples).values()] or [0])

    def attended(self) -> list[nn.Module]:
        return list(self.heads)
