"""R-YOLOv4's approximate SkewIoU loss. Boxes are rows of x, y, width, height and angle."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from grasp_core.rectangle import Rectangle

_ANGLE_KNEE_RAD = 0.05
_ANGLE_WEIGHT = 2.0
_TINY = 1e-6


def skew_iou(boxes: Tensor, truths: Sequence[Rectangle]) -> Tensor:
    """The true overlap of the rotated boxes, which has no gradient."""
    pairs = zip(boxes.tolist(), truths, strict=True)
    return boxes.new_tensor([truth.jaccard(Rectangle(*row)) for row, truth in pairs])


def box_loss(boxes: Tensor, truths: Sequence[Rectangle], overlaps: Tensor, kind: str) -> Tensor:
    """For each box. Its size comes from the overlap, and its direction from a smooth stand-in."""
    wanted = boxes.new_tensor([(t.x, t.y, t.width, t.height, t.angle) for t in truths]).view(-1, 5)
    turn = (boxes[:, 4] - wanted[:, 4] + torch.pi / 2) % torch.pi - torch.pi / 2
    smooth = smooth_l1_loss(turn, torch.zeros_like(turn), reduction="none", beta=_ANGLE_KNEE_RAD)
    # The miss is measured along the true box's own edges, where a thin box's overlap is lost.
    right, down = (boxes[:, :2] - wanted[:, :2]).T
    cos, sin = wanted[:, 4].cos(), wanted[:, 4].sin()
    miss = torch.stack([right * cos + down * sin, down * cos - right * sin], dim=1)
    stand_in = _ANGLE_WEIGHT * smooth + 1 - complete_iou(miss, boxes[:, 2:4], wanted[:, 2:4])
    size = torch.exp(1 - overlaps) - 1 if kind == "exponential" else 1 - overlaps
    return stand_in / (stand_in.detach() + _TINY) * size


def complete_iou(miss: Tensor, size: Tensor, true_size: Tensor) -> Tensor:
    """The CIoU of upright boxes (n, 2) whose centres are `miss` apart."""
    lows = torch.stack([miss - size / 2, -true_size / 2])
    highs = torch.stack([miss + size / 2, true_size / 2])
    shared = (highs.amin(dim=0) - lows.amax(dim=0)).clamp(min=0).prod(dim=1)
    iou = shared / (size.prod(dim=1) + true_size.prod(dim=1) - shared)
    diagonal = ((highs.amax(dim=0) - lows.amin(dim=0)) ** 2).sum(dim=1)
    aspect = (2 / torch.pi * (torch.atan2(*size.T) - torch.atan2(*true_size.T))) ** 2
    weight = (aspect / (1 - iou + aspect + _TINY)).detach()
    return iou - (miss**2).sum(dim=1) / diagonal - weight * aspect
