"""A run's whole state after an epoch, in one safetensors file."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from grasp_core.errors import InputError
from grasp_core.writing import write_atomically
from grasp_learning.training.optimizer import Optimizer

NAME = "checkpoint.safetensors"
FORMAT = "1"

History = list[dict[str, float]]  # a row for each finished epoch


def write(
    path: Path, net: nn.Module, optimizer: Optimizer, identity: dict[str, Any], history: History
) -> None:
    tensors = {f"net/{name}": tensor for name, tensor in net.state_dict().items()}
    for number, part in enumerate(optimizer.parts):
        for index, state in part.state_dict()["state"].items():
            tensors |= {f"{number}.{index}/{name}": tensor for name, tensor in state.items()}
    facts = {"format": FORMAT, "identity": json.dumps(identity), "history": json.dumps(history)}
    write_atomically(path, save({k: v.contiguous() for k, v in tensors.items()}, facts))


def restore(path: Path, net: nn.Module, optimizer: Optimizer, identity: dict[str, Any]) -> History:
    """`identity` is everything that must not have changed since the run began."""
    try:
        with safe_open(path, "pt") as file:
            facts = file.metadata()
        earlier, history = json.loads(facts["identity"]), json.loads(facts["history"])
    except (SafetensorError, KeyError, TypeError):
        raise InputError(f"{path} is cut off, or is no checkpoint. Name another --out.") from None
    for key, value in identity.items():
        if earlier.get(key) != value:
            raise InputError(
                f"{path.parent} holds a run with {key} {earlier.get(key)}, not {value}. "
                "Repeat its command to resume it, or name another --out."
            )
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups[group][name] = tensor
    net.load_state_dict(groups.pop("net"))
    for number, part in enumerate(optimizer.parts):
        state = {}
        for index, parameter in enumerate(part.param_groups[0]["params"]):
            # Fused Adam needs its moments laid out in memory as their parameter is.
            state[index] = {
                name: torch.empty_like(parameter).copy_(value) if value.ndim else value
                for name, value in groups[f"{number}.{index}"].items()
            }
        part.load_state_dict(part.state_dict() | {"state": state})
    return history
