"""One random scene, pictured again and again as objects are taken from it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from grasp_core.cell import Cell, load_cell
from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.height_map import map_workspace
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_learning.data.example import Box
from grasp_learning.synthesis import appearance
from grasp_learning.synthesis.labels import GraspLabeller, footprint
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.view import View
from grasp_sim import procedural
from grasp_sim.bodies import Body
from grasp_sim.d435 import INTRINSICS
from grasp_sim.objects import draw_items
from grasp_sim.world import World

_LAYOUT_SHARES = {"pile": 0.7, "scatter": 0.2, "packed": 0.1}
_OBJECTS = (5, 10)  # from, to
_MAX_APART = 7  # objects that fit on the table without touching
_MAX_STRANGERS = 2  # procedural objects among a set's, which are of no class
_SLIPPERY = {"pad_friction": (0.5, 0.6)}  # so that a label holds at any friction
_MIN_VISIBLE_SHARE = 0.2  # of an object's box; about a third of the object
_SETTLING_S = 0.5
_MIN_CLEAR_M = 0.12


@dataclass(frozen=True)
class Plan:
    """What to synthesise. A scene depends on this and on its number alone."""

    objects: tuple[str, ...]  # the sets take turns
    seed: int
    gripper: str = "robotiq_2f85"
    layout: str | None = None
    with_grasps: bool = True

    def cell(self, scene: int) -> Cell:
        rng = np.random.default_rng([self.seed, scene, 3])
        layout = self.layout or str(rng.choice([*_LAYOUT_SHARES], p=[*_LAYOUT_SHARES.values()]))
        n = int(rng.integers(*_OBJECTS, endpoint=True))
        cell = _cell(self.objects[scene % len(self.objects)], self.gripper, layout)
        n = n if cell.layout == "pile" else min(n, _MAX_APART)
        return cell.model_copy(update={"n": n, "seed": self.seed})


@cache
def _cell(objects: str, gripper: str, layout: str) -> Cell:
    return load_cell(
        objects=objects, gripper=gripper, layout=layout, mount="fixed", simulation=_SLIPPERY
    )


@dataclass(frozen=True)
class Picture:
    snapshot: Snapshot
    grasps: list[Rectangle] | None
    boxes: list[Box]


def pictures_of(plan: Plan, scene: int) -> Iterator[Picture]:
    cell, rng = plan.cell(scene), np.random.default_rng([plan.seed, scene, 4])
    items = draw_items(cell, scene)
    strangers = draw_items(cell.model_copy(update={"objects": procedural.NAME}), scene)
    count = rng.integers(_MAX_STRANGERS, endpoint=True)
    try:
        world = World(cell, scene, [*strangers[:count], *items[count:]])
    except InputError:  # these objects do not fit on the table
        return
    with closing(world):
        labeller = GraspLabeller(world) if plan.with_grasps else None
        while present := [body for body in world.bodies if cell.workspace.contains(body.center)]:
            yield _picture(world, present, labeller, rng)
            present.sort(key=lambda body: -body.center[2])
            for body in present[: rng.integers(2, 4)]:
                body.put_away()
            for body in present:
                body.wake()
            world.wait(_SETTLING_S)


def _picture(
    world: World, present: list[Body], labeller: GraspLabeller | None, rng: Generator
) -> Picture:
    appearance.repaint(world, rng)
    while True:  # until the camera is not right behind the arm
        base_from_camera = appearance.move_camera(world, rng)
        rgb, depth, geoms = world.prepare_camera().render(world.data)
        if np.median(depth) > _MIN_CLEAR_M:
            break
    owner_of_geom = np.zeros(world.model.ngeom + 1, np.uint8)
    for number, body in enumerate(world.bodies, start=1):
        owner_of_geom[body.geoms] = number
    owners = owner_of_geom[geoms]

    def view_of(color: Array, metres: Array) -> View:
        frame = Frame(color, metres, INTRINSICS, base_from_camera)
        heights = map_workspace(frame, world.cell.workspace)
        return View(frame, heights, heights.objects())

    noisy_rgb, depth_mm = world.measure(rgb, depth, geoms)
    measured, truth = view_of(noisy_rgb, depth_mm / 1000), view_of(rgb, depth)
    overhead = Overhead(measured, window=measured.heights.region)
    shown = overhead.from_image(owners) * (overhead.from_grid(truth.heights.surface) > 0)
    snapshot = Snapshot(
        appearance.weather(overhead.snapshot.rgb, shown, rng), overhead.snapshot.heights
    )

    held = list(labeller.label(truth, truth.on_targets(owners))) if labeller else []
    boxes = []
    for body in (body for body in present if body.item.name != procedural.NAME):
        box = footprint(body).moved(overhead.pixels_from_table).long_edge_first()
        visible = np.count_nonzero(shown == world.bodies.index(body) + 1)
        difficult = visible < _MIN_VISIBLE_SHARE * box.width * box.height
        own = tuple(index for index, (owner, _) in enumerate(held) if owner is body)
        boxes.append(Box(box, bool(difficult), own))
    grasps = [rectangle.moved(overhead.pixels_from_table) for _, rectangle in held]
    return Picture(snapshot, grasps if labeller else None, boxes)
