"""The `procedural` object set: a new shape at every draw, for training on no object twice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from grasp_sim.items import MAX_LENGTH_M, Design, Item, Ring, Solid, draw_finish, vary_mass

NAME = "procedural"

_ALONG_X = (0, np.pi / 2, 0)
_SHINY_SHARE = 0.2
_MASS_KG = (0.03, 0.3)
_WIDEST_M = 0.066

Parts = list[Solid]


@dataclass(frozen=True)
class _Family:
    parts: Callable[[Generator], Parts]
    span: float

    def draw(self, rng: Generator) -> Item:
        solids = tuple(self.parts(rng))
        reach = max(np.linalg.norm(solid.xyz) + solid.half_extents.max() for solid in solids)
        scale = min(1.0, MAX_LENGTH_M / 2 / float(reach), self.span / _WIDEST_M)
        mass, shiny = vary_mass(_size(rng, *_MASS_KG), rng), rng.random() < _SHINY_SHARE
        return Item(NAME, mass, scale, solids, shiny=shiny, **draw_finish(rng, shiny))


def designs(span: float) -> list[Design]:
    """`span` is the widest that the fingers can take."""
    families = (_block, _rod, _turned, _turned, _ring, _ring, _vessel, _headed, _bent, _lumps)
    return [_Family(parts, span) for parts in families]


def _size(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _bar(rng: Generator, length: float, thickness: float) -> Solid:
    """A round or flat bar along x."""
    if rng.random() < 0.5:
        height = max(0.007, thickness * rng.uniform(0.4, 1))
        return Solid(box=(length, thickness, height))
    return Solid(cylinder=(thickness / 2, length), rpy=_ALONG_X)


def _block(rng: Generator) -> Parts:
    return [Solid(box=(_size(rng, 0.03, 0.12), rng.uniform(0.02, 0.066), _size(rng, 0.008, 0.06)))]


def _rod(rng: Generator) -> Parts:
    return [_bar(rng, rng.uniform(0.05, 0.16), _size(rng, 0.012, _WIDEST_M))]


def _turned(rng: Generator) -> Parts:
    """Round sections on one axis, like a bottle, a bolt or a screwdriver."""
    lengths = rng.uniform(0.015, 0.085, rng.integers(2, 4))
    centers = np.cumsum(lengths) - lengths / 2 - lengths.sum() / 2
    radii = [rng.uniform(0.009, 0.03), *(_size(rng, 0.003, 0.025) for _ in lengths[1:])]
    return [
        Solid(cylinder=(radius, length), xyz=(0, 0, z), density=_size(rng, 1, 4))
        for radius, length, z in zip(radii, lengths, centers, strict=True)
    ]


def _ring(rng: Generator) -> Parts:
    radius, wall = rng.uniform(0.02, 0.052), rng.uniform(0.004, 0.013)
    return Ring(radius=radius, wall=wall, height=_size(rng, 0.009, 0.05)).solids


def _vessel(rng: Generator) -> Parts:
    radius, height = rng.uniform(0.024, 0.04), rng.uniform(0.025, 0.075)
    wall = Ring(radius=radius, wall=rng.uniform(0.004, 0.007), height=height)
    bottom = Solid(cylinder=(radius - 0.002, 0.005), xyz=(0, 0, 0.0025 - height / 2))
    handle = Solid(box=(0.024, 0.01, height * rng.uniform(0.2, 0.7)), xyz=(radius + 0.01, 0, 0))
    return [*wall.solids, bottom, *([handle] if rng.random() < 0.5 else [])]


def _headed(rng: Generator) -> Parts:
    """An L or a T, whose head may be far heavier than its handle."""
    length, reach = rng.uniform(0.05, 0.16), rng.uniform(0.03, 0.08)
    head = Solid(
        box=(_size(rng, 0.006, 0.03), reach, rng.uniform(0.009, 0.035)),
        xyz=(length / 2, rng.choice([0, 0.4]) * reach, 0),
        density=_size(rng, 1, 8),
    )
    return [_bar(rng, length, _size(rng, 0.012, 0.035)), head]


def _bent(rng: Generator) -> Parts:
    radius, length, bend = _size(rng, 0.006, 0.02), rng.uniform(0.025, 0.05), rng.uniform(0.2, 1.2)
    x, y = length / 2 * (1 + np.cos(bend)), length / 2 * np.sin(bend)
    return [
        Solid(capsule=(radius, length), xyz=xyz, rpy=(0, np.pi / 2, turn))
        for xyz, turn in (((0, 0, 0), 0), ((x, y, 0), bend), ((-x, y, 0), -bend))
    ]


def _lumps(rng: Generator) -> Parts:
    radius = rng.uniform(0.015, 0.031)
    smaller = [
        Solid(sphere=radius * rng.uniform(0.5, 0.9), xyz=(x, 0, rng.uniform(-0.3, 0.3) * radius))
        for x in (radius, -radius)[: rng.integers(1, 3)]
    ]
    return [Solid(sphere=radius), *smaller]
