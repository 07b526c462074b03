"""Grad-CAM: which parts of a picture a network's surest answers rest on."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from grasp_core.pose import Array
from grasp_learning.networks.base import Net
from grasp_perception.learned.snapshot import Snapshot

_SUREST = 50  # pixels or boxes


def attention(net: Net, snapshot: Snapshot) -> Array:
    """(rows, columns) in [0, 1]."""
    features: list[Tensor] = []
    hooks = [
        layer.register_forward_hook(lambda _layer, _inputs, output: features.append(output))
        for layer in net.attended()
    ]
    image = torch.from_numpy(snapshot.tensor(net.design.channels))[None]
    output = net.eval()(image)[0]
    for hook in hooks:
        hook.remove()
    sureness = output[0] if net.labels == "grasps" else output[:, 5].sigmoid()
    gradients = torch.autograd.grad(sureness.flatten().topk(_SUREST).values.sum(), features)
    heat = torch.zeros(image.shape[2:])
    for feature, gradient in zip(features, gradients, strict=True):
        weighed = (feature * gradient.mean((2, 3), keepdim=True)).sum(1, keepdim=True).relu()
        heat += interpolate(weighed.detach(), image.shape[2:], mode="bilinear")[0, 0]
    rows, columns = snapshot.shape
    return (heat / heat.max().clamp(min=1e-12))[:rows, :columns].numpy()


def picture(net: Net, snapshot: Snapshot) -> Array:
    """RGB: the attention, from blue to red, over the picture."""
    small, _ = snapshot.reduced()
    heat = cv2.applyColorMap((255 * attention(net, small)).astype(np.uint8), cv2.COLORMAP_JET)
    return cv2.addWeighted(small.rgb, 0.55, heat[..., ::-1], 0.45, 0)
