"""A folder of synthetic pictures, made on all cores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.files import one_line, validate
from grasp_core.symmetry import Symmetry
from grasp_learning.synthesis.parcel_scenes import ParcelScenes
from grasp_learning.synthesis.scenes import Plan
from grasp_learning.synthesis.workpiece_scenes import WorkpieceScenes
from grasp_sim.cartons import Cartons
from grasp_sim.meshes import MESH_SUFFIXES
from grasp_sim.objects import load_designs
from grasp_sim.workpieces import MadeToSize

_CONNECTING_S = 10


class Scenes(Protocol):
    """A scene depends on this and on its number alone."""

    def begin(self, folder: Path, scenes: int) -> Counter[str]:
        """Writes what the scenes share. Returns a 0 for each thing that they count."""

    def write_scene(self, scene: int, folder: Path) -> Counter[str]: ...


def choose_scenes(plan: Plan, symmetries: Sequence[str]) -> Scenes:
    """The objects decide what is labelled. `symmetries` are those of the single meshes."""
    sets = {name: load_designs(name, np.inf) for name in plan.objects}
    meshes = [name for name in sets if Path(name).suffix.lower() in MESH_SUFFIXES]
    if len(meshes) != len(symmetries):
        raise InputError(
            f"Give one --symmetry for each single mesh ({len(meshes)}): none, z for an object that "
            "is round about z, z6 for six like sides, or 'z x2' if its two ends are alike too."
        )
    for name, text in zip(meshes, symmetries, strict=True):
        symmetry = validate(Symmetry, text, "--symmetry")
        sets[name] = [
            replace(it, symmetry=symmetry) for it in sets[name] if isinstance(it, MadeToSize)
        ]
    layout = plan.layout and load_cell(layout=plan.layout).layout
    designs = [design for each in sets.values() for design in each]
    known = tuple(design for design in designs if isinstance(design, MadeToSize))
    if len(known) == len(designs):
        if len({design.item.name for design in known}) < len(known):
            raise InputError("Two workpieces have one name. Rename either.")
        return WorkpieceScenes(known, tuple(it.describe() for it in known), plan.seed, layout)
    others = tuple(name for name in plan.objects if not isinstance(sets[name][0], Cartons))
    if len(others) < len(plan.objects):
        return ParcelScenes(plan.seed, layout, others)
    if known:
        raise InputError(
            "Workpieces and other objects get different labels. Make a folder of each."
        )
    plan.check()
    return plan


@contextmanager
def workers(cluster: str | None) -> Iterator[None]:
    """Inside it, scenes go to that Dask scheduler's workers, which must share the file system."""
    if cluster is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Run: pip install ".[cluster]"') from None
    try:
        client = Client(cluster, timeout=_CONNECTING_S)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the scheduler {cluster}: {one_line(error)}") from None
    with client, parallel_config("dask"):
        yield


def synthesize(
    scenes: Scenes, count: int, folder: Path, on_scene: Callable[[], None]
) -> Counter[str]:
    """Returns the numbers of images and of each kind of label."""
    totals = scenes.begin(folder, count)
    parallel = Parallel(min(effective_n_jobs(-1), count), return_as="generator_unordered")
    for counts in parallel(delayed(_write_scene)(scenes, scene, folder) for scene in range(count)):
        totals.update(counts)
        on_scene()
    if not totals["images"]:
        raise InputError("In no scene did the objects fit on the table. Choose another --layout.")
    return totals


def _write_scene(scenes: Scenes, scene: int, folder: Path) -> Counter[str]:
    cv2.setNumThreads(1)  # scenes run side by side, one to a core
    return scenes.write_scene(scene, folder)
