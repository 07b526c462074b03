"""Objects that are made to size: no scene scales them, and the camera sees their true surface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_core.symmetry import Symmetry
from grasp_core.workpiece import Workpiece
from grasp_sim import meshes
from grasp_sim.items import Item, Skin, Solid, draw_finish, vary_mass

MAX_LENGTH_M = 0.25

_SECTIONS = 64
_SURFACE_POINTS = 3000
_CHECKED_POINTS = 100_000
_ASYMMETRY = 0.04  # of the width: how far a turn may take the surface from itself
_STRAY_SHARE = 0.02  # of the surface, which may go further


@dataclass(frozen=True)
class MadeToSize:
    item: Item  # centred on its bounding cuboid
    symmetry: Symmetry
    painted: bool  # whether each scene draws its colour

    def draw(self, rng: np.random.Generator) -> Item:
        finish = draw_finish(rng, self.item.shiny)
        finish["color"] = finish["color"] if self.painted else self.item.color
        return replace(self.item, mass=vary_mass(self.item.mass, rng), **finish)

    def describe(self) -> Workpiece:
        """Refuses a symmetry that the shape does not have."""
        import trimesh  # slow to import

        assert self.item.skin
        mesh = trimesh.Trimesh(self.item.skin.vertices, self.item.skin.faces)
        dense, faces, *_ = trimesh.sample.sample_surface(mesh, _CHECKED_POINTS, seed=0)
        points, faces = dense[:_SURFACE_POINTS], faces[:_SURFACE_POINTS]
        center = mesh.center_mass if mesh.is_watertight else mesh.centroid
        if solids := self.item.solids:
            masses = [solid.density * solid.volume for solid in solids]
            center = np.average([solid.xyz for solid in solids], axis=0, weights=masses)
        slack = _ASYMMETRY * np.median(mesh.extents) + 1.5 * np.sqrt(mesh.area / len(dense))
        if _asymmetry(dense - center, self.symmetry) > slack:
            raise InputError(
                f"{self.item.name} does not have the symmetry '{self.symmetry.root}'. Along x, y "
                f"and z it measures {', '.join(f'{it:.3g}' for it in mesh.extents)} m."
            )
        surface = np.hstack([points.round(4), mesh.face_normals[faces].round(2)])
        return Workpiece(
            name=self.item.name,
            size=mesh.extents.round(5).tolist(),
            center=center.round(5).tolist(),
            symmetry=self.symmetry,
            surface=surface.tolist(),
        )


def _asymmetry(points: Array, symmetry: Symmetry) -> float:
    """How far the symmetry's turns take a surface from itself, but for its smallest features."""
    turns, tree = list(symmetry.turns), KDTree(points, balanced_tree=False)
    if (axis := symmetry.round_axis) is not None:
        turns.append(Rotation.from_euler("xyz"[axis], 0.7).as_matrix())
    apart = [tree.query(points[:_SURFACE_POINTS] @ turn.T)[0] for turn in turns]
    return float(np.quantile(apart, 1 - _STRAY_SHARE, axis=1).max())


def _require_length(length: float, what: object) -> None:
    if length > MAX_LENGTH_M:
        raise InputError(
            f"{what} is {length:.3g} m long, and a workpiece may be {MAX_LENGTH_M} m. "
            "Is it in millimetres or inches? Give it in metres."
        )


def from_mesh(path: Path, name: str, mass: float | None, shiny: bool) -> Item:
    mesh = meshes.load(path)
    _require_length(mesh.length, path)
    skin = replace(meshes.load_skin(path), polished=shiny)
    return Item(name, mass or mesh.mass, hulls=mesh.hulls, shiny=shiny, skin=skin)


def from_solids(solids: Sequence[Solid], name: str, mass: float, shiny: bool) -> Item:
    import trimesh

    whole: Any = trimesh.util.concatenate([_surface_of(solid) for solid in solids])
    _require_length(whole.extents.max(), name)
    middle = whole.bounds.mean(axis=0)
    centred = tuple(it.model_copy(update={"xyz": tuple(it.xyz - middle)}) for it in solids)
    skin = Skin(whole.vertices - middle, np.array(whole.faces), polished=shiny)
    return Item(name, mass, solids=centred, shiny=shiny, skin=skin)


def _surface_of(solid: Solid) -> Any:
    from trimesh import creation

    radius, length = solid.radius_and_length
    if solid.box:
        mesh = creation.box(solid.box)
    elif solid.cylinder:
        mesh = creation.annulus(solid.bore, radius, length, _SECTIONS)
    else:
        mesh = creation.capsule(length, radius)
    return mesh.apply_transform(solid.pose.as_matrix())
