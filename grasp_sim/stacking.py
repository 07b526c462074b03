"""Where boxes go in an untidy stack of two or three layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle

MAX_LAYERS = 3

_TRIES = 250
_GAP_M = 0.002
_UNTIDY_RAD = np.radians([12] * 6 + [3] * 10 + [0] * 60)  # of each try; twice that higher up
_LEANING_SHARE = 0.4  # of the upper boxes, which are put down with their middle over a step
_MAX_STEP = 0.45  # of a box's length; over more, it would tumble and not lean


@dataclass(frozen=True)
class Place:
    outline: Rectangle  # in metres from the stack's middle
    layer: int
    floor: float
    top: float
    step: float  # from its floor down to what lies under its middle


def plan_stack(sizes: Sequence[Array], room: Array, rng: Generator) -> dict[int, Place] | None:
    """By the index of each size, or None if they do not fit. Large boxes get a tidier stack."""
    plans = (_plan(sizes, room, untidy, rng) for untidy in _UNTIDY_RAD)
    return next(filter(None, plans), None)


def _plan(
    sizes: Sequence[Array], room: Array, untidy: float, rng: Generator
) -> dict[int, Place] | None:
    """Half of the boxes, mostly the larger, make the lowest layer, pushed towards one corner."""
    order = np.argsort([-size[:2].prod() * rng.uniform(0.4, 1) for size in sizes])
    corner, laid = rng.choice([-0.5, 0.5], 2) * room[:2], dict[int, Place]()
    for rank, index in enumerate(order.tolist()):
        size, upper = sizes[index], rank >= len(sizes) / 2
        places = list(_places(size, room, list(laid.values()), untidy * (2 if upper else 1), rng))
        lowest = [place for place in places if place.layer == 1]
        lowest.sort(key=lambda it: np.hypot(it.outline.x - corner[0], it.outline.y - corner[1]))
        borne = [place for place in places if place.layer > 1 and not place.step]
        leaning = [place for place in places if 0 < place.step < _MAX_STEP * size[0]]
        if upper and rng.random() < _LEANING_SHARE:
            borne = leaning + borne
        if not (choices := borne + lowest if upper else lowest + borne):
            return None
        laid[index] = choices[0]
    return laid


def _places(
    size: Array, room: Array, laid: Sequence[Place], untidy: float, rng: Generator
) -> Iterator[Place]:
    spread = 0.5 if untidy else 1  # the tidiest stacks have many boxes against the edges
    for _ in range(_TRIES):
        turn = rng.integers(2) * np.pi / 2 + rng.normal(0, untidy)
        reach = np.abs([[np.cos(turn), np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ size[:2]
        x, y = rng.uniform(-spread, spread, 2).clip(-0.5, 0.5) * (room[:2] - reach)
        outline, middle = (
            Rectangle(x, y, size[0], size[1], turn),
            Rectangle(x, y, size[0] / 5, size[1] / 5, turn),
        )
        under = [other for other in laid if outline.grown(_GAP_M).jaccard(other.outline)]
        layer = 1 + max((other.layer for other in under), default=0)
        floor = max((other.top for other in under), default=0)
        beneath = max((other.top for other in under if _holds(other.outline, middle)), default=0)
        if layer <= MAX_LAYERS and floor + size[2] < room[2]:
            yield Place(outline, layer, floor, floor + size[2], floor - beneath)


def _holds(outer: Rectangle, inner: Rectangle) -> bool:
    share = inner.width * inner.height / (outer.width * outer.height)
    return outer.jaccard(inner) > 0.99 * share
