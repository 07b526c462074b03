"""Object sets, and the objects that one scene draws from them."""

import colorsys
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from grasp_core.cell import Cell
from grasp_core.files import Model, find_config, read_yaml, validate
from grasp_core.pose import Array
from grasp_core.shapes import Length, Shape
from grasp_sim import meshes

MAX_LENGTH_M = 0.2
MASS_KG = (0.02, 0.5)

_SIZE_FACTOR = (0.85, 1.15)
_MASS_FACTOR = (0.7, 1.3)
_MESH_DENSITY_KG_M3 = 600
_FRICTION = (0.3, 0.8)  # against the table and other objects
_FINGER_ROOM_M = 0.01  # an object is spanned when it is this much narrower than the opening
_RING_SEGMENTS = 12


class Solid(Shape):
    density: PositiveFloat = 1  # relative to the object's other parts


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


class _Modelled(Model):
    name: str
    family: str
    mass: PositiveFloat
    shiny: bool = False
    parts: tuple[Solid, ...] = ()
    rings: tuple[Ring, ...] = ()

    @model_validator(mode="after")
    def _has_a_shape(self) -> Self:
        if not self.parts and not self.rings:
            raise ValueError("an object needs parts or rings")
        return self

    @cached_property
    def solids(self) -> tuple[Solid, ...]:
        return (*self.parts, *(solid for ring in self.rings for solid in ring.solids))

    def draw(self, rng: np.random.Generator) -> Item:
        signs = np.array(list(product((-1, 1), repeat=3)))
        corners = np.vstack([solid.pose.apply(signs * solid.half_extents) for solid in self.solids])
        scale = min(rng.uniform(*_SIZE_FACTOR), MAX_LENGTH_M / np.ptp(corners, axis=0).max())
        mass = _vary_mass(self.mass, rng)
        return Item(
            self.name, mass, scale, self.solids, shiny=self.shiny, **_finish(rng, self.shiny)
        )


class _ObjectSet(Model):
    objects: tuple[_Modelled, ...] = Field(min_length=1)


@dataclass(frozen=True)
class _Scanned:
    path: Path
    span: float  # the widest that the fingers can take

    def draw(self, rng: np.random.Generator) -> Item:
        mesh = meshes.load(self.path)
        scale = min(1.0, MAX_LENGTH_M / mesh.length, self.span / mesh.thickness)
        mass = _vary_mass(_MESH_DENSITY_KG_M3 * mesh.volume * scale**3, rng)
        return Item(self.path.stem, mass, scale, hulls=mesh.hulls, **_finish(rng, shiny=False))


def draw_items(cell: Cell, scene: int) -> list[Item]:
    """The scene's objects. No design comes twice before every one has come once."""
    gripper = cell.gripper_model
    designs = load_designs(
        cell.objects, np.inf if gripper.cup else gripper.max_opening - _FINGER_ROOM_M
    )
    rng = np.random.default_rng([cell.seed, scene, 0])
    rounds = [rng.permutation(len(designs)) for _ in range(cell.n // len(designs) + 1)]
    return [designs[index].draw(rng) for index in np.concatenate(rounds)[: cell.n]]


@cache
def load_designs(name: str, span: float) -> list[Design]:
    """The designs of a shipped set, a set's file, or a folder of meshes or URDFs."""
    path = find_config("object set", name)
    if path.is_dir():
        return [_Scanned(file, span) for file in meshes.find(path)]
    return list(validate(_ObjectSet, read_yaml(path), path).objects)


def _vary_mass(mass: float, rng: np.random.Generator) -> float:
    return float(np.clip(mass * rng.uniform(*_MASS_FACTOR), *MASS_KG))


def _finish(rng: np.random.Generator, shiny: bool) -> dict:
    color = colorsys.hsv_to_rgb(rng.random(), 0.08 if shiny else rng.uniform(0.4, 0.9), 0.8)
    return {"friction": rng.uniform(*_FRICTION), "color": color}
