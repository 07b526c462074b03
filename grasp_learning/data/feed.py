"""The stream of training crops. Each depends on the seed and on its place in the stream alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_learning.data.augment import Crop, augment, boxes_within, isolate, mosaic
from grasp_learning.data.example import Example
from grasp_perception.learned.snapshot import Channels

Cropping = Literal["plain", "isolated", "mosaic"]

_MEMORY_BYTES = 3_000_000_000
_ISOLATED_SHARE = 0.8  # of the crops that have a box
_MOSAIC_SHARE = 0.15
_CHOICES = 2


def load(example: Example) -> Crop:
    """The whole picture, at the size that the networks see it."""
    snapshot, matrix = example.snapshot().reduced()
    grasps = [grasp.moved(matrix) for grasp in example.grasps or ()]
    boxes = [replace(box, rectangle=box.rectangle.moved(matrix)) for box in example.boxes or ()]
    return Crop(snapshot, grasps, boxes)


def preload(examples: Sequence[Example]) -> dict[Example, Crop]:
    """Reads every picture, so that a bad one is found now, and keeps as many as memory allows."""
    parallel = Parallel(-1, prefer="threads", return_as="generator")
    wholes: Iterable[Crop] = parallel(delayed(load)(example) for example in examples)
    kept, used = {}, 0
    for example, whole in zip(examples, wholes, strict=True):
        rgb, heights = whole.snapshot.rgb, whole.snapshot.heights
        if (used := used + rgb.nbytes + (0 if heights is None else heights.nbytes)) < _MEMORY_BYTES:
            kept[example] = whole
    return kept


@dataclass(frozen=True)
class Feed:
    """Indexed by step and shard, it gives that part of that step's batch."""

    sources: Sequence[Sequence[Example]]
    shares: Sequence[float]  # how often each source is drawn from; they sum to 1
    loaded: Mapping[Example, Crop]
    cropping: Cropping
    channels: Channels
    sides: Sequence[int]
    shard_size: int
    seed: int

    def __getitem__(self, key: tuple[int, int]) -> tuple[Array, list[Crop]]:
        step, shard = key
        side = int(np.random.default_rng([self.seed, step]).choice(self.sides))
        rng = np.random.default_rng([self.seed, step, shard + 1])
        crops = [self._crop(side, rng) for _ in range(self.shard_size)]
        return np.stack([crop.snapshot.tensor(self.channels) for crop in crops]), crops

    def _draw(self, rng: Generator) -> Crop:
        source = self.sources[rng.choice(len(self.sources), p=self.shares)]
        drawn = [source[index] for index in rng.integers(len(source), size=_CHOICES).tolist()]
        if self.cropping != "plain":  # more boxes teach more for the same work
            drawn.sort(key=lambda example: -len(example.boxes or ()))
        return self.loaded.get(drawn[0]) or load(drawn[0])

    def _crop(self, side: int, rng: Generator) -> Crop:
        keep_depth = self.channels == "depth"
        if self.cropping == "mosaic" and rng.random() < _MOSAIC_SHARE:
            return mosaic([self._draw(rng) for _ in range(4)], side, keep_depth, rng)
        crop = augment(self._draw(rng), side, keep_depth, rng)
        frame = Rectangle(side / 2, side / 2, side, side, 0)
        crop = replace(crop, boxes=boxes_within(crop.boxes, frame))
        owned = any(box.grasps for box in crop.boxes)
        if self.cropping == "isolated" and owned and rng.random() < _ISOLATED_SHARE:
            return isolate(crop, rng)
        return crop
