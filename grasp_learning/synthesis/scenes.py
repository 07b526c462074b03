"""One random scene, pictured again and again as objects are taken from it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from grasp_core.cell import Cell
from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.height_map import map_workspace
from grasp_core.pose import Array
from grasp_learning.data.example import Box
from grasp_learning.synthesis import appearance
from grasp_learning.synthesis.labels import GraspLabeller, footprint
from grasp_learning.synthesis.recipe import draw_cell, draw_name, on_table, take_away
from grasp_learning.synthesis.writing import Picture, write
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.view import View
from grasp_sim import procedural
from grasp_sim.bodies import Body
from grasp_sim.d435 import INTRINSICS
from grasp_sim.objects import draw_items
from grasp_sim.world import World

_LAYOUT_SHARES = {"pile": 0.7, "scatter": 0.2, "packed": 0.1}
_MAX_APART = 7  # objects that fit on the table without touching
_MAX_STRANGERS = 2  # procedural objects among a set's, which are of no class
_FRICTION = (0.5, 0.6)  # low, so that a label holds at any
_MIN_VISIBLE_SHARE = 0.2  # of an object's box; about a third of the object
_NUMBERS_PER_SCENE = 10  # a scene gives five pictures at most


@dataclass(frozen=True)
class Plan:
    """Scenes that are seen from above, and labelled with rectangles."""

    objects: tuple[str, ...]  # the sets take turns
    seed: int
    gripper: str = "robotiq_2f85"
    layout: str | None = None
    with_grasps: bool = True

    def cell(self, scene: int) -> Cell:
        rng = np.random.default_rng([self.seed, scene, 3])
        layout = self.layout or draw_name(_LAYOUT_SHARES, rng)
        objects = self.objects[scene % len(self.objects)]
        cell = draw_cell(objects, self.gripper, layout, _FRICTION, self.seed, rng)
        return (
            cell
            if cell.layout == "pile"
            else cell.model_copy(update={"n": min(cell.n, _MAX_APART)})
        )

    def check(self) -> None:
        for scene in range(len(self.objects)):
            draw_items(cell := self.cell(scene), scene)
            if self.with_grasps and cell.gripper_model.cup:
                raise InputError(f"Grasp rectangles are for fingers, which {self.gripper} has not.")

    def begin(self, folder: Path, scenes: int) -> Counter[str]:
        # To Cornell's object-wise folds, a scene's pictures are of one object. Every number that
        # may be used is listed first, so that an interrupted run's folder can be trained on.
        with (folder / "z.txt").open("w") as index:
            for number in range(scenes * _NUMBERS_PER_SCENE):
                print(f"{number:04d} scene_{self.seed}_{number // _NUMBERS_PER_SCENE}", file=index)
        return Counter(images=0, grasps=0, boxes=0)

    def write_scene(self, scene: int, folder: Path) -> Counter[str]:
        counts = Counter[str]()
        for picture in pictures_of(self, scene):
            write(picture, folder, scene * _NUMBERS_PER_SCENE + counts["images"])
            counts.update(images=1, grasps=len(picture.grasps or ()), boxes=len(picture.boxes))
        return counts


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
        while present := on_table(world):
            yield _picture(world, present, labeller, rng)
            present.sort(key=lambda body: -body.center[2])
            take_away(world, present[: rng.integers(2, 4)])


def _picture(
    world: World, present: list[Body], labeller: GraspLabeller | None, rng: Generator
) -> Picture:
    appearance.repaint(world, rng)
    base_from_camera, (rgb, depth, geoms) = appearance.render_from_anywhere(world, rng)
    owners = world.owners(geoms)

    def view_of(color: Array, metres: Array) -> View:
        frame = Frame(color, metres, INTRINSICS, base_from_camera)
        return View.of(frame, map_workspace(frame, world.cell.workspace))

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
