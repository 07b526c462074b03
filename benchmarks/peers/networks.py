"""The two networks, under the names of their released tensors."""

import io
import os
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import relu

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_perception.learned.weights import open_session

Runner = Callable[[Array], Array]


class _Peer(nn.Module):
    """Gives (n, 4, rows, columns): quality, the cosine and sine of twice the angle, and width."""

    file: str
    planes: int
    side: int

    def __init__(self, width: int) -> None:
        super().__init__()
        for name in ("pos", "cos", "sin", "width"):
            self.add_module(f"{name}_output", nn.Conv2d(width, 1, 2))

    def maps(self, features: Tensor) -> Tensor:
        return torch.cat([head(features) for head in list(self.children())[:4]], dim=1)


class GgCnnNet(_Peer):
    file, planes, side = "ggcnn.safetensors", 1, 300

    def __init__(self) -> None:
        super().__init__(32)
        self.conv1 = nn.Conv2d(1, 32, 9, 3, 3)
        self.conv2 = nn.Conv2d(32, 16, 5, 2, 2)
        self.conv3 = nn.Conv2d(16, 8, 3, 2, 1)
        self.convt1 = nn.ConvTranspose2d(8, 8, 3, 2, 1, 1)
        self.convt2 = nn.ConvTranspose2d(8, 16, 5, 2, 2, 1)
        self.convt3 = nn.ConvTranspose2d(16, 32, 9, 3, 3, 1)

    def forward(self, x: Tensor) -> Tensor:
        for layer in list(self.children())[4:]:
            x = relu(layer(x))
        return self.maps(x)


class _Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(64, 64, 3, 1, 1), nn.BatchNorm2d(64)
        self.conv2, self.bn2 = nn.Conv2d(64, 64, 3, 1, 1), nn.BatchNorm2d(64)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.bn2(self.conv2(relu(self.bn1(self.conv1(x)))))


class GrConvNetNet(_Peer):
    file, planes, side = "grconvnet3_ch16.safetensors", 4, 224

    def __init__(self) -> None:
        super().__init__(16)
        self.conv1, self.bn1 = nn.Conv2d(4, 16, 9, 1, 4), nn.BatchNorm2d(16)
        self.conv2, self.bn2 = nn.Conv2d(16, 32, 4, 2, 1), nn.BatchNorm2d(32)
        self.conv3, self.bn3 = nn.Conv2d(32, 64, 4, 2, 1), nn.BatchNorm2d(64)
        for number in range(1, 6):
            self.add_module(f"res{number}", _Residual())
        self.conv4, self.bn4 = nn.ConvTranspose2d(64, 32, 4, 2, 1, 1), nn.BatchNorm2d(32)
        self.conv5, self.bn5 = nn.ConvTranspose2d(32, 16, 4, 2, 2, 1), nn.BatchNorm2d(16)
        self.conv6 = nn.ConvTranspose2d(16, 16, 9, 1, 4)

    def forward(self, x: Tensor) -> Tensor:
        for layer in list(self.children())[4:]:
            x = relu(layer(x)) if isinstance(layer, nn.BatchNorm2d) else layer(x)
        return self.maps(x)


@cache
def runner(kind: type[_Peer], onnx: bool, threads: int) -> Runner:
    """In eager PyTorch, as their users run them, or else exported to ONNX Runtime."""
    path = Path(os.environ.get("GRASP_DATA", ".")) / "peers" / kind.file
    if not path.is_file():
        raise InputError(f"There is no {path}. Set GRASP_DATA to the folder that holds peers/.")
    net = kind()
    net.load_state_dict(load_file(path))
    net.eval().requires_grad_(False)
    torch.set_num_threads(threads)
    if not onnx:
        return lambda batch: net(torch.from_numpy(batch)).numpy()
    with warnings.catch_warnings(action="ignore"):
        example = torch.zeros(1, kind.planes, kind.side, kind.side)
        torch.onnx.export(
            net, (example,), content := io.BytesIO(), input_names=["image"], dynamo=False
        )
    session = open_session(content.getvalue(), path)
    return lambda batch: session.run(None, {"image": batch})[0]
