"""Darknet-19, with each block's output folded into the next one's."""

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d, pixel_unshuffle

from grasp_learning.networks.layers import conv

_DEPTHS = (1, 1, 3, 3, 5, 5)
_WIDTHS = {False: (32, 64, 128, 256, 512, 1024), True: (16, 48, 96, 128, 160, 160)}
_POOLINGS = {False: (1, 2, 2, 2, 2, 2), True: (1, 2, 2, 2, 1, 1)}  # before each block


def leaky(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Module:
    return conv(inputs, outputs, kernel, stride, dilation, activation=nn.LeakyReLU(0.1, True))


class Darknet(nn.Module):
    """Compact, it is narrower, begins with a stride, and ends at 16 pixels a cell, not 32."""

    def __init__(self, planes: int, compact: bool, fused: bool) -> None:
        super().__init__()
        widths, self.poolings = _WIDTHS[compact], _POOLINGS[compact]
        self.width, self.stride = widths[-1], 16 if compact else 32
        self.blocks = nn.ModuleList()
        for index, (depth, width) in enumerate(zip(_DEPTHS, widths, strict=True)):
            stride, dilation = 2 if compact and not index else 1, 2 if compact and index == 5 else 1
            layers = [leaky((planes, *widths)[index], width, 3, stride, dilation)]
            for _ in range(depth // 2):
                layers += [leaky(width, width // 2, 1), leaky(width // 2, width, 3, 1, dilation)]
            self.blocks.append(nn.Sequential(*layers))
        self.folds = nn.ModuleList()
        for index in range(2, len(widths)) if fused else ():
            joined = widths[index - 1] * self.poolings[index] ** 2 + widths[index]
            squeeze = nn.Conv2d(joined, widths[index], 1, bias=False)
            self.folds.append(nn.Sequential(nn.BatchNorm2d(joined), nn.ReLU(inplace=True), squeeze))

    def forward(self, x: Tensor) -> Tensor:
        fused = x
        for index, (block, pooling) in enumerate(zip(self.blocks, self.poolings, strict=True)):
            x = block(max_pool2d(x, 2) if pooling > 1 else x)
            if self.folds and index >= 2:
                folded = pixel_unshuffle(fused, 2) if pooling > 1 else fused
                fused = self.folds[index - 2](torch.cat([folded, x], dim=1))
            else:
                fused = x
        return fused
