"""ResNet, under the parameter names of its ImageNet weights."""

from torch import Tensor, nn
from torch.nn.functional import max_pool2d, relu

_DEPTHS = {"resnet18": (2, 2, 2), "resnet34": (3, 4, 6), "resnet50": (3, 4, 6, 3)}


def _shortcut(inputs: int, outputs: int, stride: int) -> nn.Module:
    if inputs == outputs and stride == 1:
        return nn.Identity()
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, dilation, dilation, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = _shortcut(inputs, outputs, stride)

    def forward(self, x: Tensor) -> Tensor:
        y = relu(self.bn1(self.conv1(x)), inplace=True)
        return relu(self.bn2(self.conv2(y)) + self.downsample(x), inplace=True)


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        neck = outputs // 4
        self.conv1, self.bn1 = nn.Conv2d(inputs, neck, 1, bias=False), nn.BatchNorm2d(neck)
        self.conv2 = nn.Conv2d(neck, neck, 3, stride, dilation, dilation, bias=False)
        self.bn2 = nn.BatchNorm2d(neck)
        self.conv3, self.bn3 = nn.Conv2d(neck, outputs, 1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = _shortcut(inputs, outputs, stride)

    def forward(self, x: Tensor) -> Tensor:
        y = relu(self.bn1(self.conv1(x)), inplace=True)
        y = relu(self.bn2(self.conv2(y)), inplace=True)
        return relu(self.bn3(self.conv3(y)) + self.downsample(x), inplace=True)


class ResNet(nn.Module):
    """Gives features at strides 4, 8 and 16: from the first 13 convolutions of ResNet-18, 11 if
    it is `short`, or the first 27 of ResNet-34. ResNet-50 is whole, and its last stage dilates."""

    def __init__(self, planes: int, name: str, short: bool = False) -> None:
        super().__init__()
        self.name = name
        block = Bottleneck if name == "resnet50" else Residual
        depths = (2, 2, 1) if short else _DEPTHS[name]
        widths = (256, 512, 1024, 2048) if name == "resnet50" else (64, 128, 256)
        self.widths = (*widths[:2], widths[-1])
        self.conv1, self.bn1 = nn.Conv2d(planes, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        for stage, (depth, width) in enumerate(zip(depths, widths, strict=True)):
            stride, dilation = (1, 2, 2, 1)[stage], (1, 1, 1, 2)[stage]
            first = block((64, *widths)[stage], width, stride)
            rest = (block(width, width, 1, dilation) for _ in range(depth - 1))
            self.add_module(f"layer{stage + 1}", nn.Sequential(first, *rest))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = [relu(max_pool2d(self.bn1(self.conv1(image)), 3, 2, 1), inplace=True)]
        for stage in list(self.children())[2:]:
            features.append(stage(features[-1]))
        return features[1], features[2], features[-1]


def planar_resnet(planes: int, compact: bool) -> ResNet:
    return ResNet(planes, "resnet18" if compact else "resnet50", short=compact)
