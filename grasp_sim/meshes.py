"""Users' meshes and URDFs, as the convex parts that the physics needs."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from grasp_core.errors import InputError
from grasp_core.files import cache_dir, one_line, read_arrays
from grasp_core.pose import Array
from grasp_core.writing import write_arrays
from grasp_sim.items import Skin

MESH_SUFFIXES = (".obj", ".stl", ".ply", ".glb", ".off", ".dae")
_PLAUSIBLE_LENGTH_M = (0.005, 3.0)
_DENSITY_KG_M3 = 600
_MAX_PRINT_PX = 512
_CONVEX_FILL = 0.95  # a part that fills this much of its hull is taken as convex
_MIN_PART_M3 = 1e-10
_MAX_PARTS = 24


@dataclass(frozen=True)
class Mesh:
    hulls: tuple[Array, ...]  # each part's vertices, around the mesh's centre
    length: float  # the longest and the shortest edge of the tightest box
    thickness: float
    mass: float


def find(folder: Path) -> list[Path]:
    """The URDFs under `folder` or, if it has none, the meshes."""
    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    for suffixes in ((".urdf",), MESH_SUFFIXES):
        if found := [path for path in files if path.suffix.lower() in suffixes]:
            return found
    raise InputError(f"{folder} holds no .urdf file and no mesh ({', '.join(MESH_SUFFIXES)}).")


@cache
def load(path: Path) -> Mesh:
    import trimesh  # slow to import, and the shipped sets do not need it

    pieces = _read(path)
    whole: Any = trimesh.util.concatenate(pieces)
    if not len(whole.faces) or np.linalg.matrix_rank(whole.vertices - whole.vertices[0]) < 3:
        raise InputError(f"{path} is empty or flat.")
    thickness, _, length = np.sort(whole.bounding_box_oriented.primitive.extents)
    if not _PLAUSIBLE_LENGTH_M[0] <= length <= _PLAUSIBLE_LENGTH_M[1]:
        raise InputError(f"{path} is {length:.3g} m long. Is it in millimetres? Save it in metres.")

    solid = all(piece.is_watertight for piece in pieces)
    if solid and all(abs(p.volume) >= _CONVEX_FILL * p.convex_hull.volume for p in pieces):
        parts = [piece.convex_hull for piece in pieces]
    else:
        parts = [trimesh.convex.convex_hull(vertices) for vertices in _decompose(whole)]
    parts = [part for part in parts if part.volume > _MIN_PART_M3]
    hulls = tuple(part.vertices - whole.bounds.mean(axis=0) for part in parts)
    return Mesh(hulls, length, thickness, _DENSITY_KG_M3 * sum(part.volume for part in parts))


def load_skin(path: Path) -> Skin:
    """The surface of a mesh that `load` has accepted, around its centre, with its texture."""
    import trimesh

    mesh: Any = trimesh.load(path, force="mesh")
    trimesh.repair.fix_inversion(mesh)
    skin = Skin(mesh.vertices - mesh.bounds.mean(axis=0), np.array(mesh.faces))
    if mesh.visual.kind != "texture" or mesh.visual.uv is None:
        return skin
    material = mesh.visual.material
    image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
    if image is None:
        return skin
    rgb = np.asarray(image.convert("RGB").resize((_MAX_PRINT_PX,) * 2))
    return replace(skin, places=mesh.visual.uv * (1, -1) + (0, 1), print=rgb.copy)


def _read(path: Path) -> list[Any]:
    """The connected pieces of a mesh, or of a URDF's collision shapes."""
    import trimesh
    import urchin

    try:
        if path.suffix.lower() == ".urdf":
            placed = urchin.URDF.load(str(path), lazy_load_meshes=True).collision_trimesh_fk()
            meshes = [mesh.copy().apply_transform(pose) for mesh, pose in placed.items()]
        else:
            meshes = [trimesh.load(path, force="mesh")]
        bare = [trimesh.Trimesh(mesh.vertices, mesh.faces) for mesh in meshes]
        return [piece for mesh in bare for piece in mesh.split(only_watertight=False, repair=False)]
    except Exception as error:  # each format's reader has errors of its own
        raise InputError(f"Cannot read {path}: {one_line(error)}.") from None


def _decompose(mesh: Any) -> list[Array]:
    """Takes seconds, so the result is kept on disk."""
    import coacd

    digest = hashlib.sha256(mesh.vertices.tobytes() + mesh.faces.tobytes()).hexdigest()
    kept = cache_dir("hulls") / f"{digest}.npz"
    if not kept.exists():
        coacd.set_log_level("off")
        parts = coacd.run_coacd(
            coacd.Mesh(mesh.vertices, mesh.faces),
            threshold=0.08,
            max_convex_hull=_MAX_PARTS,
            mcts_iterations=40,
            mcts_nodes=10,
            resolution=1000,
        )
        write_arrays(kept, **{f"part_{index}": part[0] for index, part in enumerate(parts)})
    return read_arrays(kept, "convex parts")
