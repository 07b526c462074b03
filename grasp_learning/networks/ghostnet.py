"""GhostNet: half of each layer's features are cheap depthwise copies of the other half."""

import torch
from torch import Tensor, nn

from grasp_learning.networks.layers import conv

# For strides 4, 8, 16 and 32, each block's kernel, hidden width, width and whether it has a gate.
_STAGES = (
    ((3, 48, 24, False), (3, 72, 24, False)),
    ((5, 72, 40, True), (5, 120, 40, True)),
    (
        (3, 240, 80, False),
        (3, 200, 80, False),
        (3, 184, 80, False),
        (3, 184, 80, False),
        (3, 480, 112, True),
        (3, 672, 112, True),
    ),
    (
        (5, 672, 160, True),
        (5, 960, 160, False),
        (5, 960, 160, True),
        (5, 960, 160, False),
        (5, 960, 160, True),
    ),
)
_COMPACT_STAGES = (
    (),
    ((3, 64, 64, False), (3, 128, 64, False)),
    ((3, 192, 128, False), (3, 256, 128, True), (3, 256, 128, False), (3, 256, 128, False)),
    ((3, 192, 128, False), (3, 256, 128, True)),
)


class Ghost(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int = 1, linear: bool = False) -> None:
        super().__init__()
        half, activation = outputs // 2, nn.Identity() if linear else None
        self.primary = conv(inputs, half, kernel, activation=activation)
        self.cheap = conv(half, half, 3, groups=half, activation=activation)

    def forward(self, x: Tensor) -> Tensor:
        primary = self.primary(x)
        return torch.cat([primary, self.cheap(primary)], dim=1)


class Gate(nn.Module):
    """Squeeze and excitation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = width // 4
        self.weigh = nn.Sequential(
            nn.Conv2d(width, narrow, 1), nn.ReLU(), nn.Conv2d(narrow, width, 1), nn.Hardsigmoid()
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weigh(x.mean((2, 3), keepdim=True))


class GhostBottleneck(nn.Module):
    def __init__(
        self,
        inputs: int,
        kernel: int,
        hidden: int,
        outputs: int,
        gated: bool,
        stride: int,
        primary: int = 1,
    ) -> None:
        super().__init__()

        def depthwise(width: int) -> nn.Module:
            return conv(width, width, kernel, stride, groups=width, activation=nn.Identity())

        self.body = nn.Sequential(
            Ghost(inputs, hidden, primary),
            depthwise(hidden) if stride > 1 else nn.Identity(),
            Gate(hidden) if gated else nn.Identity(),
            Ghost(hidden, outputs, linear=True),
        )
        self.shortcut = nn.Sequential()
        if stride > 1 or inputs != outputs:
            self.shortcut.extend(
                [depthwise(inputs), conv(inputs, outputs, 1, activation=nn.Identity())]
            )

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x) + self.shortcut(x)


class GhostNet(nn.Module):
    """Gives features at strides 4, 8, 16 and, with four `stages`, 32.

    Compact, it has fewer blocks with 3 x 3 primary convolutions, which a CPU gets more out of.
    """

    def __init__(self, planes: int, compact: bool, stages: int = 4) -> None:
        super().__init__()
        if compact:
            self.stem, width, primary = conv(planes, 48, 7, 4), 48, 3
        else:
            self.stem, width, primary = conv(planes, 16, 3, 2), 16, 1
            self.stem.append(GhostBottleneck(16, 3, 16, 16, False, 1))
        self.stages, self.widths = nn.ModuleList(), list[int]()
        for rows in (_COMPACT_STAGES if compact else _STAGES)[:stages]:
            blocks = nn.Sequential()
            for row in rows:
                stride = 1 if len(blocks) else 2
                blocks.append(GhostBottleneck(width, *row, stride, primary))
                width = row[2]
            self.stages.append(blocks)
            self.widths.append(width)

    def forward(self, image: Tensor) -> list[Tensor]:
        features = [self.stem(image)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]
