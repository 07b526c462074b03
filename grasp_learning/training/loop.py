"""The training loop."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import product
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset

from grasp_core.errors import GraspError
from grasp_learning.data.feed import Feed
from grasp_learning.networks.base import Net, Recipe
from grasp_learning.training.optimizer import Optimizer, rate_at
from grasp_learning.training.team import Team

_MAX_GRADIENT = 5.0
_STATISTICS_STEPS = 30


class Loop:
    def __init__(
        self, net: Net, feed: Feed, recipe: Recipe, steps: int, team: Team, half: bool, workers: int
    ) -> None:
        """`steps` make an epoch. `workers` are the processes that prepare the crops."""
        self._net = net.to(team.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._feed, self._recipe, self._steps, self._team = feed, recipe, steps, team
        self._half, self._workers = half and team.has_bfloat16, workers
        self._shared = (
            DistributedDataParallel(net, broadcast_buffers=False) if team.size > 1 else None
        )
        self.optimizer = Optimizer(net, recipe)

    def run_epoch(self, epoch: int, on_step: Callable[[int], None]) -> dict[str, float]:
        """Counted from 0. Returns the mean of each loss."""
        steps, own = range(epoch * self._steps, (epoch + 1) * self._steps), self._team.own_shards
        sums: dict[str, Tensor] = defaultdict(lambda: torch.zeros((), device=self._team.device))
        self._net.train()
        for (step, shard), images, crops in self._batches(product(steps, own)):
            last = shard == own[-1]
            with self._shared.no_sync() if self._shared and not last else nullcontext():
                with self._autocast():
                    output = (self._shared or self._net)(images)
                losses = self._net.losses(output, crops)
                (torch.stack([*losses.values()]).sum() / len(own)).backward()
            for name, loss in losses.items():
                sums[name] += loss.detach()
            if last:
                self._update(step)
                on_step(step)
        self._measure_statistics(steps)
        count = self._steps * self._team.shards
        return {name: self._team.total(total).item() / count for name, total in sums.items()}

    def _update(self, step: int) -> None:
        if not torch.nn.utils.clip_grad_norm_(self._net.parameters(), _MAX_GRADIENT).isfinite():
            raise GraspError(f"Training diverged at step {step}. Start again with a lower --rate.")
        self.optimizer.step(rate_at(step, self._steps, self._recipe))
        self._net.zero_grad()

    @torch.no_grad()
    def _measure_statistics(self, steps: range) -> None:
        """Batch normalisation's, for the weights as they now are, and alike in every process.

        They are medians over batches: one odd picture can spoil a mean of variances.
        """
        layers = [layer for layer in self._net.modules() if isinstance(layer, nn.BatchNorm2d)]
        for layer in layers:
            layer.momentum = 1
        kept = [layer.get_buffer(f"running_{it}") for layer in layers for it in ("mean", "var")]
        keys, seen = product(steps[:_STATISTICS_STEPS], range(self._team.shards)), []
        for _, images, _ in self._batches(keys):
            with self._autocast():
                self._net(images)
            seen.append([statistic.clone() for statistic in kept])
        for statistic, values in zip(kept, zip(*seen, strict=True), strict=True):
            statistic.copy_(torch.stack(values).quantile(0.5, dim=0))

    def _batches(
        self, keys: Iterable[tuple[int, int]]
    ) -> Iterator[tuple[tuple[int, int], Tensor, list[Any]]]:
        order = list(keys)
        loader = DataLoader(
            cast(Dataset[Any], self._feed),
            batch_size=None,
            sampler=order,
            num_workers=self._workers,
            collate_fn=tuple,
        )
        for key, (images, crops) in zip(order, loader, strict=True):
            torch.manual_seed(np.random.SeedSequence([self._feed.seed, *key]).generate_state(1)[0])
            images = torch.from_numpy(images)
            yield key, images.to(self._team.device, memory_format=torch.channels_last), crops

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._team.device.type, torch.bfloat16, enabled=self._half)
