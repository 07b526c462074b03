"""The stream of training crops. Each depends on the seed and on its place in the stream alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_learning.data.example import Example
from grasp_perception.learned.snapshot import Channels

_MEMORY_BYTES = 3_000_000_000
_MAX_DRAWS = 2000

T = TypeVar("T")


class Cropper(Protocol):
    def load(self, example: Example) -> Any:
        """The whole picture, at the size that the network sees it. It tells its `nbytes`."""

    def crop(self, draw: Callable[[], Any], side: int, channels: Channels, rng: Generator) -> Any:
        """A `snapshot` with the labels that the losses read. `draw` gives a whole picture."""


def draw_one(draw: Callable[[], Sequence[T]], what: str, rng: Generator) -> T:
    """Any member of the first of its results that has one."""
    for _ in range(_MAX_DRAWS):
        if drawn := draw():
            return drawn[int(rng.integers(len(drawn)))]
    raise InputError(f"Hardly any of the images has {what}.")


def preload(examples: Sequence[Example], cropper: Cropper) -> dict[Example, Any]:
    """Reads every picture, so that a bad one is found now, and keeps as many as memory allows."""
    parallel = Parallel(-1, prefer="threads", return_as="generator")
    wholes: Iterable[Any] = parallel(delayed(cropper.load)(example) for example in examples)
    kept, used = {}, 0
    for example, whole in zip(examples, wholes, strict=True):
        if (used := used + whole.nbytes) < _MEMORY_BYTES:
            kept[example] = whole
    return kept


@dataclass(frozen=True)
class Feed:
    """Indexed by step and shard, it gives that part of that step's batch."""

    sources: Sequence[Sequence[Example]]
    shares: Sequence[float]  # how often each source is drawn from; they sum to 1
    loaded: Mapping[Example, Any]
    cropper: Cropper
    channels: Channels
    sides: Sequence[int]
    shard_size: int
    seed: int

    def __getitem__(self, key: tuple[int, int]) -> tuple[Array, list[Any]]:
        step, shard = key
        side = int(np.random.default_rng([self.seed, step]).choice(self.sides))
        rng = np.random.default_rng([self.seed, step, shard + 1])
        draw = partial(self._draw, rng)
        crops = [self.cropper.crop(draw, side, self.channels, rng) for _ in range(self.shard_size)]
        return np.stack([crop.snapshot.tensor(self.channels) for crop in crops]), crops

    def _draw(self, rng: Generator) -> Any:
        source = self.sources[rng.choice(len(self.sources), p=self.shares)]
        example = source[int(rng.integers(len(source)))]
        return self.loaded.get(example) or self.cropper.load(example)
