"""What a loose object is made of."""

import colorsys
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from pydantic import PositiveFloat

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_core.shapes import Length, Shape

MAX_LENGTH_M = 0.2
MASS_KG = (0.02, 0.5)

_MASS_FACTOR = (0.7, 1.3)
_FRICTION = (0.3, 0.8)  # against the table and other objects
_RING_SEGMENTS = 12


class Solid(Shape):
    density: PositiveFloat = 1  # relative to the object's other parts
    shiny: bool = False  # bare metal, on an object that is not so all over


class Ring(Model):
    """A tube along z, centred on the object's origin."""

    radius: Length  # outer
    wall: Length
    height: Length

    @property
    def solids(self) -> list[Solid]:
        middle, half_angle = self.radius - self.wall / 2, np.pi / _RING_SEGMENTS
        box = (self.wall, 2 * self.radius * np.tan(half_angle), self.height)
        return [
            Solid(box=box, xyz=(middle * np.cos(a), middle * np.sin(a), 0), rpy=(0, 0, a))
            for a in 2 * half_angle * np.arange(_RING_SEGMENTS)
        ]


@dataclass(frozen=True)
class Item:
    """One object of one scene. It is made of `solids` and convex `hulls`, enlarged by `scale`."""

    name: str
    mass: float
    scale: float = 1.0
    solids: tuple[Solid, ...] = ()
    hulls: tuple[Array, ...] = ()  # vertices
    shiny: bool = False
    friction: float = 0.5
    color: tuple[float, float, float] = (0.7, 0.7, 0.7)


class Design(Protocol):
    def draw(self, rng: np.random.Generator) -> Item: ...


def vary_mass(mass: float, rng: np.random.Generator) -> float:
    return float(np.clip(mass * rng.uniform(*_MASS_FACTOR), *MASS_KG))


def draw_finish(rng: np.random.Generator, shiny: bool) -> dict:
    """An item's friction and colour."""
    color = colorsys.hsv_to_rgb(rng.random(), 0.08 if shiny else rng.uniform(0.4, 0.9), 0.8)
    return {"friction": rng.uniform(*_FRICTION), "color": color}
