"""`parcel`'s first network, a fused YOLOv2: each parcel's box, and how complete its face is."""

from collections.abc import Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_learning.data import Example
from grasp_learning.data.photo_crops import BoxCrops, ParcelCrop
from grasp_learning.data.photo_labels import MIN_VISIBLE_PARCEL
from grasp_learning.evaluation import parcels
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.networks.box_loss import complete_iou
from grasp_learning.networks.darknet import Darknet, leaky
from grasp_learning.networks.layers import readout
from grasp_perception.learned.photo import FOCAL_PX
from grasp_perception.learned.weights import Design
from grasp_perception.parcels.boxes import overlaps

_ANCHORS = 5
_CLUSTERING_ROUNDS = 30
_FIELDS = 6
_EXCUSED_OVERLAP = 0.6  # a box that is this near to a true one is no false alarm
_WEIGHTS = {"box": 5.0, "object": 1.0, "complete": 1.0}


class ParcelBoxes(Net):
    class Options(Model):
        fusion: bool = True

    cropper, labels = BoxCrops(), "parcels"
    recipes: ClassVar = {
        "paper": Recipe("rgb", (416,), 160, batch=32, rate=1e-3, optimizer="adam"),
        "compact": Recipe("rgbd", (160, 160, 192), rate=3e-3),
    }

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.backbone = Darknet(self.planes, self.compact, self.Options(**design.options).fusion)
        width, anchors = self.backbone.width, len(design.anchors)
        self.head, self.last = leaky(width, width), readout(width, anchors * _FIELDS)
        self.last.get_parameter("bias").data.view(anchors, _FIELDS)[:, 4] = -5

    @classmethod
    def learnt_from(cls, examples: Sequence[Example], earlier: Design) -> dict[str, Any]:
        sizes = [
            np.subtract(it.box[2:], it.box[:2]) * FOCAL_PX / example.camera.fx
            for example in examples
            for it in example.parcels or ()
            if example.camera
        ]
        usable = [
            it.visible >= MIN_VISIBLE_PARCEL for each in examples for it in each.parcels or ()
        ]
        chosen = np.array(sizes)[usable] if any(usable) else np.array(sizes)
        return {"anchors": earlier.anchors or cluster_anchors(chosen).round(1).tolist()}

    def forward(self, image: Tensor) -> Tensor:
        """(n, boxes, fields), in the order of row, column and anchor."""
        raw = self.last(self.head(self.backbone(image))).float()
        count, _, rows, columns = raw.shape
        raw = raw.permute(0, 2, 3, 1).reshape(count, rows, columns, -1, _FIELDS)
        right, down, size, logits = raw.split([1, 1, 2, 2], dim=4)
        column = torch.arange(columns, device=raw.device)[:, None, None]
        row = torch.arange(rows, device=raw.device)[:, None, None, None]
        x = (column + 0.5 + 1.25 * right.tanh()) * self.backbone.stride
        y = (row + 0.5 + 1.25 * down.tanh()) * self.backbone.stride
        size = raw.new_tensor(self.design.anchors) * torch.exp(2 * torch.tanh(size / 2))
        return torch.cat([x, y, size, logits], dim=4).flatten(1, 3)

    def losses(self, output: Tensor, crops: Sequence[ParcelCrop]) -> dict[str, Tensor]:
        boxes = output.detach()[..., :4].cpu().numpy()
        edges = np.concatenate([boxes[..., :2] - boxes[..., 2:] / 2] * 2, axis=2)
        edges[..., 2:] += boxes[..., 2:]
        wanted, counted = np.zeros((2, *boxes.shape[:2]), np.float32)
        owned, truths = [], []
        for index, crop in enumerate(crops):
            shares = overlaps(edges[index], crop.boxes)
            counted[index] = shares.max(axis=1, initial=0) < _EXCUSED_OVERLAP
            for row, box in self._owners(crop).items():
                counted[index, row] = crop.counted[box]
                if crop.counted[box]:
                    wanted[index, row] = shares[row, box]
                    low, high = crop.boxes[box].reshape(2, 2)
                    owned.append((index, row))
                    truths.append((*(low + high) / 2, *(high - low), crop.complete[box]))
        images, rows = torch.tensor(owned, dtype=torch.long).view(-1, 2).T
        found, true = output[images, rows], output.new_tensor(truths).view(-1, 5)
        objectness, weight = output.new_tensor(wanted), output.new_tensor(counted)
        sums = {
            "box": (
                1 - complete_iou(found[:, :2] - true[:, :2], found[:, 2:4], true[:, 2:4])
            ).sum(),
            "object": cross_entropy(output[..., 4], objectness, weight, reduction="sum"),
            "complete": cross_entropy(found[:, 5], true[:, 4], reduction="sum"),
        }
        return {name: _WEIGHTS[name] * sums[name] / max(len(truths), 1) for name in sums}

    def _owners(self, crop: ParcelCrop) -> dict[int, int]:
        """Which box each row learns: the likest anchor does, in the four nearest cells. Where
        two boxes want one row, the nearer gets it."""
        stride, anchors = self.backbone.stride, np.array(self.design.anchors)
        rows, columns = np.array(crop.snapshot.shape) // stride
        likest = _likeness(crop.boxes[:, 2:] - crop.boxes[:, :2], anchors).argmax(axis=1).tolist()
        middles, claims = (crop.boxes[:, :2] + crop.boxes[:, 2:]) / 2 / stride - 0.5, []
        for box, (x, y) in enumerate(middles.tolist()):
            for row, column in product((y // 1, y // 1 + 1), (x // 1, x // 1 + 1)):
                if 0 <= row < rows and 0 <= column < columns:
                    place = int(row * columns + column) * len(anchors) + likest[box]
                    claims.append(
                        (bool(crop.counted[box]), -abs(complex(x - column, y - row)), place, box)
                    )
        return {place: box for *_, place, box in sorted(claims)}

    def score(self, examples: Sequence[Example]) -> float:
        return parcels.score([self.as_network()], examples)["ap50"]


def cluster_anchors(sizes: Array, count: int = _ANCHORS) -> Array:
    """(count, 2), small to large: k-means on widths and heights, with 1 - IoU as distance."""
    by_area = sizes[np.argsort(sizes.prod(axis=1))]
    anchors = by_area[((np.arange(count) + 0.5) / count * len(sizes)).astype(int)].astype(float)
    for _ in range(_CLUSTERING_ROUNDS):
        nearest = _likeness(sizes, anchors).argmax(axis=1)
        for index in np.unique(nearest):
            anchors[index] = sizes[nearest == index].mean(axis=0)
    return anchors[np.argsort(anchors.prod(axis=1))]


def _likeness(sizes: Array, anchors: Array) -> Array:
    return overlaps(*(np.hstack([0 * each, each]) for each in (sizes, anchors)))
