"""Small parts that several networks use."""

import torch
from torch import Tensor, nn
from torch.nn import functional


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
