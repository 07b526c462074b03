"""Pictures of workpieces among other things: at rest on a table, or afloat before wild patterns."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.pose import Pose
from grasp_core.workpiece import Workpiece
from grasp_core.writing import write_atomically
from grasp_learning.data.photo_labels import WORKPIECES, PoseLabel, Workpieces
from grasp_learning.synthesis import photos
from grasp_sim import procedural
from grasp_sim.bodies import Body
from grasp_sim.d435 import INTRINSICS
from grasp_sim.layouts import Stage, crowded, lay_out
from grasp_sim.objects import draw_items
from grasp_sim.workpieces import MadeToSize
from grasp_sim.world import World

_PICTURES = 10
_WORKPIECES = (3, 7)  # from, to
_STRANGERS = (1, 4)
_MAX_APART = 7
_LAYOUTS = (None, "scatter", None, "pile")  # None: afloat
_DISTANCE_M = (0.45, 0.9)
_CLOUD_M = ((-0.17, -0.17, 0.04), (0.17, 0.17, 0.13))
_TRIES = 20


@dataclass(frozen=True)
class WorkpieceScenes:
    designs: tuple[MadeToSize, ...]
    workpieces: tuple[Workpiece, ...]  # one for each design
    seed: int
    layout: str | None = None

    def begin(self, folder: Path, scenes: int) -> Counter[str]:
        listed = Workpieces(workpieces=self.workpieces)
        write_atomically(folder / WORKPIECES, listed.model_dump_json().encode())
        return Counter(images=0, poses=0)

    def write_scene(self, scene: int, folder: Path) -> Counter[str]:
        rng, counts = np.random.default_rng([self.seed, scene, 5]), Counter[str]()
        layout = self.layout or _LAYOUTS[scene % len(_LAYOUTS)]
        count, others = (int(rng.integers(*it, endpoint=True)) for it in (_WORKPIECES, _STRANGERS))
        if layout in ("scatter", "packed"):
            count = min(count, _MAX_APART - others)
        kinds = (rng.integers(len(self.designs)) + np.arange(count)) % len(self.designs)
        cell = load_cell(
            objects=procedural.NAME, layout=layout, mount="fixed", n=others, seed=self.seed
        )
        items = [*(self.designs[kind].draw(rng) for kind in kinds), *draw_items(cell, scene)]
        try:
            world = World(cell, scene, items, arrange=lay_out if layout else _float)
        except InputError:  # these objects do not fit on the table
            return counts
        known = {body: self.workpieces[k] for body, k in zip(world.bodies, kinds, strict=False)}
        with closing(world):
            for number in range(scene * _PICTURES, (scene + 1) * _PICTURES):
                if not layout:
                    _float(Stage(cell, world.model, world.data, world.bodies, rng))
                for body, kind in zip(known, kinds, strict=True):
                    tint = self.designs[kind].draw(rng).color * rng.uniform(0.85, 1.1, 1)
                    if not (body.item.skin and body.item.skin.print):
                        world.model.geom_rgba[body.seen_geoms, :3] = tint
                shot = photos.shoot(world, list(known), _DISTANCE_M, not layout, rng)
                poses = [_label(shot, body, known[body]) for body in shot.masks]
                photos.write(shot, folder, number, scene=f"{self.seed}_{scene}", poses=poses)
                counts.update(images=1, poses=len(poses))
        return counts


def _float(stage: Stage) -> None:
    for body in stage.bodies:
        body.put_away()
    for body in stage.bodies:
        for _ in range(_TRIES):
            body.place(Pose(stage.random_rotation(), stage.middle + stage.rng.uniform(*_CLOUD_M)))
            if body.bounds()[0, 2] > stage.middle[2] and not crowded(stage, body, 0.001):
                break
        else:
            body.put_away()


def _label(shot: photos.Shot, body: Body, workpiece: Workpiece) -> PoseLabel:
    pose = shot.pose_of(body)
    return PoseLabel(
        name=workpiece.name,
        position=pose.position.round(5).tolist(),
        quaternion=pose.quaternion.round(6).tolist(),
        visible=shot.shown(body, workpiece.points[:500] * 0.97),
        keypoints=INTRINSICS.project(pose.apply(workpiece.keypoints)).round(2).tolist(),
    )
