"""R-YOLOv4's neck: SPP, PANet with SimAM, and ASFF."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from grasp_learning.networks.layers import conv, enlarge

_SPP_KERNELS = (5, 9, 13)
_SIMAM_LAMBDA = 1e-4
_ASFF_WIDTH = 16


def pointwise(inputs: int, outputs: int) -> nn.Module:
    return conv(inputs, outputs, 1, activation=nn.LeakyReLU(0.1, inplace=True))


def separable(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(conv(inputs, inputs, 3, stride, groups=inputs), pointwise(inputs, outputs))


class SimAm(nn.Module):
    """Attention without parameters: a feature counts for more the further it is from its mean."""

    def forward(self, x: Tensor) -> Tensor:
        squares = (x - x.mean((2, 3), keepdim=True)) ** 2
        variance = squares.mean((2, 3), keepdim=True)
        return x * torch.sigmoid(squares / (4 * (variance + _SIMAM_LAMBDA)) + 0.5)


class Spp(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        pooled = [max_pool2d(x, kernel, 1, kernel // 2) for kernel in _SPP_KERNELS]
        return torch.cat([x, *pooled], dim=1)


class PaNet(nn.Module):
    """Three scales in and out, finest first: from coarse to fine, and back."""

    def __init__(
        self, inputs: Sequence[int], widths: Sequence[int], compact: bool, simam: bool
    ) -> None:
        super().__init__()

        def mix(entering: int, width: int, pairs: int) -> nn.Sequential:
            layers = nn.Sequential(pointwise(entering, width))
            for _ in range(0 if compact else pairs):
                layers.extend([separable(width, 2 * width), pointwise(2 * width, width)])
            return layers.append(separable(width, width)) if compact else layers

        fine, middle, coarse = widths
        self.attend = SimAm() if simam else nn.Identity()
        self.spp = nn.Sequential(mix(inputs[2], coarse, 1), Spp(), mix(4 * coarse, coarse, 1))
        self.enter = nn.ModuleList([pointwise(inputs[0], fine), pointwise(inputs[1], middle)])
        self.up = nn.ModuleList([pointwise(middle, fine), pointwise(coarse, middle)])
        self.mix_up = nn.ModuleList(mix(2 * width, width, 2) for width in (fine, middle))
        self.down = nn.ModuleList([separable(fine, middle, 2), separable(middle, coarse, 2)])
        self.mix_down = nn.ModuleList(mix(2 * width, width, 2) for width in (middle, coarse))

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        scales = [self.attend(each) for each in features]
        scales[2] = self.spp(scales[2])
        for level in (1, 0):
            coarser = enlarge(self.up[level](scales[level + 1]), 2, "nearest")
            entering = self.enter[level](scales[level])
            scales[level] = self.mix_up[level](torch.cat([entering, coarser], dim=1))
        for level in (0, 1):
            finer = self.down[level](scales[level])
            scales[level + 1] = self.mix_down[level](torch.cat([finer, scales[level + 1]], dim=1))
        return scales


class Asff(nn.Module):
    """One scale's blend of all three, with weights that it chooses at every place."""

    def __init__(self, widths: Sequence[int], level: int) -> None:
        super().__init__()
        width = widths[level]

        def resizer(other: int) -> nn.Module:
            if other == level:
                return nn.Identity()
            if other > level:
                larger = nn.Upsample(scale_factor=2 ** (other - level))
                return nn.Sequential(pointwise(widths[other], width), larger)
            return nn.Sequential(
                nn.MaxPool2d(2 ** (level - other)), pointwise(widths[other], width)
            )

        self.resize = nn.ModuleList(resizer(other) for other in range(len(widths)))
        self.describe = nn.ModuleList(pointwise(width, _ASFF_WIDTH) for _ in widths)
        self.weigh = nn.Conv2d(len(widths) * _ASFF_WIDTH, len(widths), 1)

    def forward(self, scales: Sequence[Tensor]) -> Tensor:
        alike = [resize(each) for resize, each in zip(self.resize, scales, strict=True)]
        told = [describe(each) for describe, each in zip(self.describe, alike, strict=True)]
        weights = self.weigh(torch.cat(told, dim=1)).softmax(dim=1).to(alike[0].dtype)
        first, second, third = (each * weights[:, i : i + 1] for i, each in enumerate(alike))
        return first + second + third
