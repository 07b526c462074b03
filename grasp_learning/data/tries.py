"""Grasps that were tried in the simulator: what `clutternet` saw of each, and how it went."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from grasp_core.errors import InputError
from grasp_core.files import read_arrays
from grasp_core.pose import Array
from grasp_core.writing import write_arrays
from grasp_learning.data.example import Example
from grasp_perception.clutter.sections import PLANES, SHAPE
from grasp_perception.learned.snapshot import Channels

SUFFIX = ".tries.npz"
FORMAT = 1


@dataclass(frozen=True)
class Tries:
    sections: Array  # (n, planes, rows, columns) float16
    results: Array  # (n,): the probe's flags

    @property
    def nbytes(self) -> int:
        return self.sections.nbytes

    def write(self, path: Path) -> None:
        write_arrays(path, format=FORMAT, sections=self.sections, results=self.results)

    @staticmethod
    def read(path: Path) -> "Tries":
        version, *arrays = read_arrays(path, "tried grasps", "format", "sections", "results")
        tries = Tries(*arrays)
        if version > FORMAT or tries.sections.shape != (len(tries.results), len(PLANES), *SHAPE):
            raise InputError(f"{path} is from a later version. Collect it again, or upgrade.")
        return tries


@dataclass(frozen=True)
class Try:
    section: Array
    result: int

    @property
    def snapshot(self) -> "Try":
        return self

    def tensor(self, channels: Channels) -> Array:
        return self.section.astype(np.float32)


class TryCrops:
    def load(self, example: Example) -> Tries:
        return Tries.read(example.image)

    def crop(self, draw: Callable[[], Tries], side: int, channels: Channels, rng: Generator) -> Try:
        """Mirrored at random, as the gripper is symmetric both ways."""
        tries = draw()
        index, mirror = divmod(int(rng.integers(4 * len(tries.results))), 4)
        rows, columns = (-1 if mirror & bit else 1 for bit in (1, 2))
        return Try(tries.sections[index, :, ::rows, ::columns], int(tries.results[index]))
