"""The weights' update: Adam as in the papers or, for fewer steps, Muon on the filters."""

import math

import torch
from torch import Tensor, nn

from grasp_learning.networks.base import Recipe

_WARM_UP_STEPS = 100
_HALVING_EPOCHS = 20
_ADAM_DECAY = 1e-4
_MUON_DECAY = 0.05
_MIN_MUON_SIDE = 16  # thinner filters, such as depthwise and last ones, stay with Adam


class Optimizer:
    def __init__(self, net: nn.Module, recipe: Recipe) -> None:
        """The net's filters must be stored channels last."""
        muon = recipe.optimizer == "muon"
        self._filters = [each for each in net.parameters() if muon and _is_broad(each)]
        self._matrices = [_as_matrix(each.detach()) for each in self._filters]
        rest = [each for each in net.parameters() if not (muon and _is_broad(each))]
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.Adam(rest, weight_decay=0 if muon else _ADAM_DECAY, fused=True)
        ]
        if muon:
            self.parts.append(
                torch.optim.Muon(
                    self._matrices, weight_decay=_MUON_DECAY, adjust_lr_fn="match_rms_adamw"
                )
            )

    def step(self, rate: float) -> None:
        for matrix, whole in zip(self._matrices, self._filters, strict=True):
            matrix.grad = None if whole.grad is None else _as_matrix(whole.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def _is_broad(parameter: Tensor) -> bool:
    return parameter.ndim == 4 and min(parameter.shape[:2]) >= _MIN_MUON_SIDE


def _as_matrix(filters: Tensor) -> Tensor:
    """A view, with a row for each filter."""
    return filters.permute(0, 2, 3, 1).view(len(filters), -1)


def rate_at(step: int, steps_per_epoch: int, recipe: Recipe) -> float:
    if recipe.schedule == "halving":
        return recipe.rate / 2 ** (step // steps_per_epoch // _HALVING_EPOCHS)
    total = recipe.epochs * steps_per_epoch
    warmth = min(1.0, (step + 1) / min(_WARM_UP_STEPS, total / 10))
    return recipe.rate * warmth * (1 + math.cos(math.pi * step / total)) / 2
