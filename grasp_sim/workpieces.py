"""Objects that are made to size: no scene scales them, and the camera sees their true surface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from grasp_core.errors import InputError
from grasp_core.symmetry import Symmetry
from grasp_core.workpiece import Workpiece
from grasp_sim import meshes
from grasp_sim.items import Item, Skin, Solid, draw_finish, vary_mass

MAX_LENGTH_M = 0.25

_SECTIONS = 64
_SURFACE_POINTS = 3000
_ASYMMETRY = 0.03  # of the length: how far a turn may take the surface from itself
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
        points, faces, *_ = trimesh.sample.sample_surface(mesh, _SURFACE_POINTS, seed=0)
        center = mesh.center_mass if mesh.is_watertight else mesh.centroid
        turns = list(self.symmetry.turns)
        if (axis := self.symmetry.round_axis) is not None:
            turns.append(Rotation.from_euler("xyz"[axis], 0.7).as_matrix())
        for turn in turns:
            apart, _ = KDTree(points - center).query((points - center) @ turn.T)
            if np.quantile(apart, 1 - _STRAY_SHARE) > _ASYMMETRY * mesh.extents.max():
                raise InputError(
                    f"{self.item.name} does not have the symmetry '{self.symmetry.root}'. Along x, "
                    f"y and z it measures {', '.join(f'{it:.3g}' for it in mesh.extents)} m."
                )
        surface = np.hstack([points.round(4), mesh.face_normals[faces].round(2)])
        return Workpiece(
            name=self.item.name,
            size=mesh.extents.round(5).tolist(),
            center=center.round(5).tolist(),
            symmetry=self.symmetry,
            surface=surface.tolist(),
        )


def from_mesh(path: Path, name: str, mass: float | None, shiny: bool) -> Item:
    mesh = meshes.load(path)
    if mesh.length > MAX_LENGTH_M:
        raise InputError(
            f"{path} is {mesh.length:.3g} m long, and a workpiece may be {MAX_LENGTH_M} m. "
            "Is it in millimetres or inches? Save it in metres."
        )
    skin = replace(meshes.load_skin(path), polished=shiny)
    return Item(name, mass or mesh.mass, hulls=mesh.hulls, shiny=shiny, skin=skin)


def from_solids(solids: Sequence[Solid], name: str, mass: float, shiny: bool) -> Item:
    import trimesh

    whole: Any = trimesh.util.concatenate([_surface_of(solid) for solid in solids])
    middle = whole.bounds.mean(axis=0)
    centred = tuple(it.model_copy(update={"xyz": tuple(it.xyz - middle)}) for it in solids)
    skin = Skin(whole.vertices - middle, np.array(whole.faces), polished=shiny)
    return Item(name, mass, solids=centred, shiny=shiny, skin=skin)


def _surface_of(solid: Solid) -> Any:
    from trimesh import creation

    radius, length = solid.cylinder or solid.capsule or (solid.sphere or 0.0, 0.0)
    if solid.box:
        mesh = creation.box(solid.box)
    elif solid.cylinder:
        mesh = creation.annulus(solid.bore, radius, length, _SECTIONS)
    else:
        mesh = creation.capsule(length, radius)
    return mesh.apply_transform(solid.pose.as_matrix())
