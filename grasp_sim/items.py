"""What a loose object is made of."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_core.shapes import Length, Shape

MAX_LENGTH_M = 0.2
MASS_KG = (0.02, 0.5)
FRICTION = (0.3, 0.8)  # against the table and other objects

_MASS_FACTOR = (0.7, 1.3)
_RING_SEGMENTS = 12


class Solid(Shape):
    density: PositiveFloat = 1  # relative to the object's other parts
    shiny: bool = False  # bare metal, on an object that is not so all over
    bore: NonNegativeFloat = 0  # the radius of a hole that the camera sees along a cylinder

    @model_validator(mode="after")
    def _leaves_a_wall(self) -> Self:
        if self.bore and not (self.cylinder and self.bore < self.cylinder[0]):
            raise ValueError("a bore needs a cylinder of a larger radius")
        return self

    @property
    def volume(self) -> float:
        if self.box:
            return float(np.prod(self.box))
        radius, length = self.radius_and_length
        ends = 0 if self.cylinder else 4 * radius / 3
        return np.pi * (radius**2 - self.bore**2) * (length + ends)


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


@dataclass(frozen=True, eq=False)
class Skin:
    """A mesh that the camera sees in place of an object's colliding shapes."""

    vertices: Array
    faces: Array
    places: Array | None = None  # each vertex's in the print: right and down, from 0 to 1
    print: Callable[[], Array] | None = None  # RGB
    polished: bool = False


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
    skin: Skin | None = None


class Design(Protocol):
    def draw(self, rng: np.random.Generator) -> Item: ...


def vary_mass(mass: float, rng: np.random.Generator) -> float:
    return float(np.clip(mass * rng.uniform(*_MASS_FACTOR), *MASS_KG))


def draw_finish(rng: np.random.Generator, shiny: bool) -> dict:
    """An item's friction and colour."""
    color = colorsys.hsv_to_rgb(rng.random(), 0.08 if shiny else rng.uniform(0.4, 0.9), 0.8)
    return {"friction": rng.uniform(*FRICTION), "color": color}
