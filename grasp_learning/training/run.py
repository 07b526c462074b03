"""One training run, from its settings to its ONNX file. Started again, it resumes."""

import time
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import cv2
import torch

from grasp_core.errors import InputError
from grasp_core.writing import make_folder
from grasp_learning.data.feed import Feed, preload
from grasp_learning.export import export
from grasp_learning.networks import network_class
from grasp_learning.networks.base import Recipe
from grasp_learning.training import checkpoint, curves
from grasp_learning.training.corpus import gather
from grasp_learning.training.loop import Loop
from grasp_learning.training.settings import Settings
from grasp_learning.training.starting import choose_design, earlier_weights, load_start
from grasp_learning.training.team import Team

_FINE_TUNING_SHARE = 0.15  # of the learning rate


class Watcher(Protocol):
    def on_step(self, done: int, total: int) -> None: ...

    def on_epoch(self, row: dict[str, float]) -> None: ...


class Run:
    def __init__(self, settings: Settings, folder: Path, team: Team, workers: int = 0) -> None:
        cv2.setNumThreads(torch.get_num_threads())
        kind = network_class(settings.network)
        self._folder, self._team = folder, team
        self.corpus = corpus = gather(settings, kind.labels)
        design = choose_design(settings, corpus.examples)
        if design.channels == "depth" and not all(it.depth or it.tries for it in corpus.examples):
            raise InputError("A network for depth alone needs depth with every image.")
        if kind.fixed_side and settings.sides:
            raise InputError(f"The crops of {design.network} have one size. Leave --side out.")
        self._recipe = recipe = _amended(kind.recipes[design.size], settings)
        if recipe.batch % team.shards or recipe.batch < 2 * team.shards:
            raise InputError(f"The batch must be {team.shards} equal parts of 2 or more.")
        epoch_size = settings.epoch_size or recipe.crops_per_file * len(corpus.examples)
        self._steps = -(-epoch_size // recipe.batch)
        self._identity = settings.model_dump(mode="json") | {"images": corpus.fingerprint}

        torch.manual_seed(settings.seed)
        self._net, self._checkpoint = kind(design), folder / checkpoint.NAME
        self.weights = folder / f"{design.network}.onnx"
        if not (resuming := self._checkpoint.exists()):
            if self.weights.exists():
                raise InputError(f"{self.weights} is already there. Name another --out.")
            load_start(self._net, settings)
        self._feed = Feed(
            corpus.training,
            corpus.shares,
            preload([*corpus.examples, *chain(*corpus.validation.values())], kind.cropper),
            kind.cropper,
            design.channels,
            recipe.sides,
            recipe.batch // team.shards,
            settings.seed,
        )
        self._loop = Loop(self._net, self._feed, recipe, self._steps, team, settings.half, workers)
        self._state = self._net, self._loop.optimizer, self._identity
        self.history = checkpoint.restore(self._checkpoint, *self._state) if resuming else []
        make_folder(folder)

    def finish(self, watcher: Watcher) -> dict[str, Any]:
        """Trains the epochs that are left. The first process keeps the files."""
        total = self._recipe.epochs * self._steps
        for epoch in range(len(self.history), self._recipe.epochs):
            start = time.monotonic()
            losses = self._loop.run_epoch(epoch, lambda step: watcher.on_step(step + 1, total))
            if self._team.rank == 0:
                row = {"epoch": epoch + 1, "seconds": time.monotonic() - start}
                row |= {f"loss {name}": loss for name, loss in losses.items()}
                for folder, examples in self.corpus.validation.items():
                    row[f"score {folder}"] = self._net.score(examples)
                self.history.append(row)
                checkpoint.write(self._checkpoint, *self._state, self.history)
                curves.write(self._folder, self.history)
                watcher.on_epoch(self.history[-1])
        if self._team.rank:
            return {}
        return {
            "weights": str(self.weights),
            "parity": export(self._net.cpu(), self.weights, self._feed[0, 0][0]),
            "images": len(self.corpus.examples),
            "skipped_labels": self.corpus.skipped,
            "history": self.history,
        }


def _amended(recipe: Recipe, settings: Settings) -> Recipe:
    asked = settings.model_dump(include={"epochs", "batch", "sides", "rate"}, exclude_defaults=True)
    if earlier_weights(settings):
        recipe = replace(recipe, rate=recipe.rate * _FINE_TUNING_SHARE)
    return replace(recipe, **asked)
