"""A network as it is before its first step: new, from ImageNet, or from weights to fine-tune."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from grasp_core.errors import InputError, UnknownNameError
from grasp_core.files import one_line, validate
from grasp_learning.data import Example
from grasp_learning.export import read_parameters
from grasp_learning.networks import network_class
from grasp_learning.networks.base import Net
from grasp_learning.training.settings import Settings
from grasp_perception.learned.weights import SHIPPED, Design, open_network

_IMAGENET = {name: f"timm/{name}.a1_in1k" for name in ("resnet18", "resnet34", "resnet50")}
_IMAGENET["vgg19"] = "timm/vgg19.tv_in1k"
_DEPTH_FILTER_SHARE = 0.5


def earlier_weights(settings: Settings) -> Path | None:
    if settings.init in ("imagenet", "scratch"):
        return None
    shipped = settings.init == "shipped"
    return SHIPPED / f"{settings.network}.onnx" if shipped else Path(settings.init).expanduser()


def choose_design(settings: Settings, examples: Sequence[Example]) -> Design:
    """Weights to fine-tune bring their own size, channels and options."""
    kind = network_class(settings.network)
    if (size := settings.size or "compact") not in kind.recipes:
        raise UnknownNameError(f"size of {settings.network}", size, kind.recipes)
    recipe = kind.recipes[size]
    usual = Design(
        network=settings.network, size=size, channels=recipe.channels, options=dict(recipe.options)
    )
    if path := earlier_weights(settings):
        usual = open_network(path, [settings.network]).design
    asked = {
        "size": settings.size or usual.size,
        "channels": settings.channels or usual.channels,
        "options": validate(
            kind.Options, usual.options | settings.options, "--option"
        ).model_dump(),
    }
    if kind.labels == "poses" and asked["channels"] != "rgb":
        raise InputError(f"{settings.network} works from colour alone. Leave --channels out.")
    if kind.labels == "tries" and asked["channels"] != "depth":
        raise InputError(f"{settings.network} works from depth alone. Leave --channels out.")
    if path and any(value != getattr(usual, key) for key, value in asked.items()):
        raise InputError(f"{path} fixes the size, the channels and the options. Leave them out.")
    return Design.model_validate(dict(usual) | asked | kind.learnt_from(examples, usual))


def load_start(net: Net, settings: Settings) -> None:
    if path := earlier_weights(settings):
        parameters = read_parameters(path)
        if open_network(path).design.classes != net.design.classes:
            parameters = {k: v for k, v in parameters.items() if not k.startswith("readouts")}
        net.load_state_dict(parameters, strict=False)
    elif settings.init == "imagenet" and (source := net.imagenet()):
        net.load_state_dict(_from_imagenet(net, *source), strict=False)


def _from_imagenet(net: Net, backbone: str, names: Mapping[str, str]) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        theirs = load_file(hf_hub_download(_IMAGENET[backbone], "model.safetensors"))
    except Exception as error:  # the hub's errors share no other base
        raise InputError(
            f"Cannot download {_IMAGENET[backbone]}: {one_line(error)} "
            "Without a network, use --init shipped or --init scratch."
        ) from None
    color = theirs[first := "features.0.weight" if backbone == "vgg19" else "conv1.weight"]
    grey = color.sum(dim=1, keepdim=True)
    firsts = {1: grey, 3: color, 4: torch.cat([color, _DEPTH_FILTER_SHARE * grey], dim=1)}
    theirs[first] = firsts[net.planes]
    return {
        key: theirs[name + key.removeprefix(prefix)]
        for key in net.state_dict()
        for prefix, name in names.items()
        if key.startswith(prefix)
    }
