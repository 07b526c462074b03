"""Small parts that several networks use."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

REGRESSOR_WIDTH = 256

_REGRESSOR_WIDTHS = (32, 48, 48, 80, 80, 112, 112)  # each new width halves the size


class _FullPrecisionConv(nn.Conv2d):
    """In bfloat16, a CPU is five times slower at depthwise convolutions that have a stride."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float()).to(input.dtype)


def conv(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    stride: int = 1,
    dilation: int = 1,
    groups: int = 1,
    activation: nn.Module | None = None,
) -> nn.Sequential:
    """Convolution, batch normalisation and, by default, ReLU."""
    padding = dilation * (kernel // 2)
    kind = _FullPrecisionConv if groups > 1 and stride > 1 else nn.Conv2d
    return nn.Sequential(
        kind(inputs, outputs, kernel, stride, padding, dilation, groups, bias=False),
        nn.BatchNorm2d(outputs),
        activation or nn.ReLU(inplace=True),
    )


def readout(inputs: int, outputs: int, bias: float = 0.0, kernel: int = 1) -> nn.Conv2d:
    """A last layer, which starts out giving `bias` everywhere."""
    layer = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    assert layer.bias is not None
    nn.init.normal_(layer.weight, std=0.01 / kernel)
    nn.init.constant_(layer.bias, bias)
    return layer


def enlarge(features: Tensor, factor: int, mode: str = "bilinear") -> Tensor:
    return functional.interpolate(features, scale_factor=factor, mode=mode)


def regressor(
    planes: int, shape: tuple[int, int], activation: nn.Module, scale: int = 1
) -> nn.Module:
    """From a crop of that shape to one cell of REGRESSOR_WIDTH features. `scale` widens it."""
    widths = [planes, *(scale * width for width in _REGRESSOR_WIDTHS)]
    return nn.Sequential(
        *(
            conv(a, b, stride=1 if a == b else 2, activation=activation)
            for a, b in pairwise(widths)
        ),
        conv(widths[-1], 64, 1, activation=activation),
        nn.Conv2d(64, REGRESSOR_WIDTH, (shape[0] // 16, shape[1] // 16), bias=False),
        nn.BatchNorm2d(REGRESSOR_WIDTH),
        activation,
        conv(REGRESSOR_WIDTH, REGRESSOR_WIDTH, 1, activation=activation),
    )
