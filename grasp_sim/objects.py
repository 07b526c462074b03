"""Object sets, and the objects that one scene draws from them."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from grasp_core.cell import Cell
from grasp_core.files import Model, find_config, read_yaml, validate
from grasp_sim import meshes, procedural
from grasp_sim.items import MAX_LENGTH_M, Design, Item, Ring, Solid, draw_finish, vary_mass

_SIZE_FACTOR = (0.85, 1.15)
_MESH_DENSITY_KG_M3 = 600
_FINGER_ROOM_M = 0.01  # an object is spanned when it is this much narrower than the opening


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
        mass = vary_mass(self.mass, rng)
        return Item(
            self.name, mass, scale, self.solids, shiny=self.shiny, **draw_finish(rng, self.shiny)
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
        mass = vary_mass(_MESH_DENSITY_KG_M3 * mesh.volume * scale**3, rng)
        return Item(self.path.stem, mass, scale, hulls=mesh.hulls, **draw_finish(rng, shiny=False))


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
    if name.strip().lower() == procedural.NAME:
        return procedural.designs(span)
    path = find_config("object set", name)
    if path.is_dir():
        return [_Scanned(file, span) for file in meshes.find(path)]
    return list(validate(_ObjectSet, read_yaml(path), path).objects)
