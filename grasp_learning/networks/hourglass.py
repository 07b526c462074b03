"""Stacked hourglasses, with features at stride 4."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn.functional import interpolate

from grasp_learning.networks.layers import conv
from grasp_learning.networks.resnet import Residual

# Compact, the way down has the shapes of ResNet-18's blocks, and can start from them.
RESNET18_NAMES = {
    "stem.0.0.": "conv1.",
    "stem.0.1.": "bn1.",
    "stem.3.": "layer1.0.",
    "stacks.0.skip.0.": "layer1.1.",
    "stacks.0.down.0.": "layer2.0.",
    "stacks.0.inner.skip.0.": "layer2.1.",
    "stacks.0.inner.down.0.": "layer3.0.",
    "stacks.0.inner.inner.0.": "layer3.1.",
}


class Level(nn.Module):
    """One resolution of an hourglass, with all the coarser ones inside it."""

    def __init__(self, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        (outer, inner, *deeper), depth = widths, depths[0]

        def same(width: int, count: int) -> list[nn.Module]:
            return [Residual(width, width) for _ in range(count)]

        self.skip = nn.Sequential(*same(outer, depth))
        self.down = nn.Sequential(Residual(outer, inner, 2), *same(inner, depth - 1))
        self.inner = (
            Level(widths[1:], depths[1:]) if deeper else nn.Sequential(*same(inner, depths[1]))
        )
        self.up = nn.Sequential(*same(inner, depth - 1), Residual(inner, outer))

    def forward(self, x: Tensor) -> Tensor:
        coarse = self.up(self.inner(self.down(x)))
        return self.skip(x) + interpolate(coarse, x.shape[2:])


class Hourglass(nn.Module):
    """Hourglass-104 or, compact, one stack of two levels."""

    def __init__(self, planes: int, compact: bool) -> None:
        super().__init__()
        if compact:
            self.width = 64
            self.stem = nn.Sequential(
                conv(planes, 64, 7, 2, activation=nn.Identity()),
                nn.MaxPool2d(3, 2, 1),
                nn.ReLU(),
                Residual(64, 64),
            )
            levels = [Level((64, 128, 256), (1, 1, 1))]
        else:
            self.width = 256
            self.stem = nn.Sequential(conv(planes, 128, 7, 2), Residual(128, 256, 2))
            levels = [Level((256, 256, 384, 384, 384, 512), (2, 2, 2, 2, 2, 4)) for _ in range(2)]
        self.stacks = nn.ModuleList(levels)
        self.ends = nn.ModuleList(conv(self.width, self.width, 1 if compact else 3) for _ in levels)
        self.links = nn.ModuleList(_Link(self.width) for _ in levels[1:])

    def forward(self, image: Tensor) -> Tensor:
        entering = self.stem(image)
        features = self.ends[0](self.stacks[0](entering))
        for link, stack, end in zip(self.links, self.stacks[1:], self.ends[1:], strict=True):
            entering = link(entering, features)
            features = end(stack(entering))
        return features


class _Link(nn.Module):
    """Makes the next stack's input from the last one's input and output."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.before = conv(width, width, 1, activation=nn.Identity())
        self.after = conv(width, width, 1, activation=nn.Identity())
        self.mix = Residual(width, width)

    def forward(self, before: Tensor, after: Tensor) -> Tensor:
        return self.mix((self.before(before) + self.after(after)).relu())
