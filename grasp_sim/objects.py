"""Object sets, and the objects that one scene draws from them."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from grasp_core.cell import Cell
from grasp_core.files import Model, find_config, read_yaml, validate
from grasp_core.symmetry import Symmetry
from grasp_core.workpiece import CORNER_SIGNS
from grasp_sim import cartons, meshes, procedural, workpieces
from grasp_sim.items import MAX_LENGTH_M, Design, Item, Ring, Solid, draw_finish, vary_mass

_SIZE_FACTOR = (0.85, 1.15)
_FINGER_ROOM_M = 0.01  # an object is spanned when it is this much narrower than the opening

_Level = Annotated[float, Field(ge=0, le=1)]


class _Modelled(Model):
    name: str
    family: str
    mass: PositiveFloat
    shiny: bool = False
    parts: tuple[Solid, ...] = ()
    rings: tuple[Ring, ...] = ()
    symmetry: Symmetry | None = None  # makes it a workpiece, which may have these two
    mesh: str | None = None
    color: tuple[_Level, _Level, _Level] | None = None

    @model_validator(mode="after")
    def _has_a_shape(self) -> Self:
        if bool(self.mesh) == bool(self.solids):
            raise ValueError("an object needs parts or rings, or else a mesh")
        if not self.symmetry and (self.mesh or self.color or any(it.bore for it in self.parts)):
            raise ValueError("an object with a mesh, colour or bore needs a symmetry, if only none")
        return self

    def design(self, folder: Path) -> Design:
        """`folder` is the set's file's."""
        if not self.symmetry:
            return self
        facts = self.name, self.mass, self.shiny
        if self.mesh:
            item = workpieces.from_mesh(folder / Path(self.mesh).expanduser(), *facts)
        else:
            item = workpieces.from_solids(self.solids, *facts)
        item = replace(item, color=self.color or item.color)
        return workpieces.MadeToSize(item, self.symmetry, painted=not self.color)

    @cached_property
    def solids(self) -> tuple[Solid, ...]:
        return (*self.parts, *(solid for ring in self.rings for solid in ring.solids))

    def draw(self, rng: np.random.Generator) -> Item:
        corners = np.vstack([it.pose.apply(CORNER_SIGNS * it.half_extents) for it in self.solids])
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
        mass = vary_mass(mesh.mass * scale**3, rng)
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
    """The designs of a shipped set, a set's file, one mesh, or a folder of meshes or URDFs."""
    if name.strip().lower() == procedural.NAME:
        return procedural.designs(span)
    if name.strip().lower() == cartons.NAME:
        return [cartons.Cartons()]
    path = find_config("object set", name, (procedural.NAME, cartons.NAME))
    if path.is_dir():
        return [_Scanned(file, span) for file in meshes.find(path)]
    if path.suffix.lower() in meshes.MESH_SUFFIXES:
        item = workpieces.from_mesh(path, path.stem, mass=None, shiny=False)
        return [workpieces.MadeToSize(item, Symmetry("none"), painted=True)]
    return [it.design(path.parent) for it in validate(_ObjectSet, read_yaml(path), path).objects]
