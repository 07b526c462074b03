"""Pictures of parcels: in untidy stacks, flush in rows as on a pallet, or in other clutter."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.cell import Cell, load_cell
from grasp_core.errors import InputError
from grasp_core.pose import Array, Pose
from grasp_learning.data.photo_labels import ParcelLabel
from grasp_learning.synthesis import photos
from grasp_learning.synthesis.recipe import on_table
from grasp_sim import cartons, procedural
from grasp_sim.bodies import Body
from grasp_sim.d435 import INTRINSICS
from grasp_sim.items import Item, Solid
from grasp_sim.layouts import Stage, crowded, lay_out
from grasp_sim.objects import draw_items
from grasp_sim.world import World

_PICTURES = 10
_PALLET_EVERY = 3
_STACKED = (6, 11)  # from, to
_ON_PALLET = 18
_CLUTTER = 7
_CLUTTER_LAYOUTS = ("pile", "scatter")
_LONGEST_IN_CLUTTER_M = 0.14
_STRANGERS = 4
_FURNITURE_M = ((0.4, 0.08, 0.015), (0.9, 0.5, 0.45))
_FURNITURE = 2
_DISTANCE_M = {"stack": (0.7, 1.25), "pallet": (0.75, 1.5), "clutter": (0.5, 0.95)}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_TICKS = np.linspace(-0.95, 0.95, 12)


@dataclass(frozen=True)
class ParcelScenes:
    seed: int
    layout: str | None = None
    others: tuple[str, ...] = ()  # sets that take turns to fill the scenes, with hardly a parcel

    def begin(self, folder: Path, scenes: int) -> Counter[str]:
        return Counter(images=0, parcels=0)

    def write_scene(self, scene: int, folder: Path) -> Counter[str]:
        rng, counts = np.random.default_rng([self.seed, scene, 6]), Counter[str]()
        kind = "stack" if self.layout or scene % _PALLET_EVERY else "pallet"
        kind = "clutter" if self.others else kind
        cell, items, clutter = self._contents(kind, scene, rng)
        laid, layout = len(items) + len(clutter), _palletise if kind == "pallet" else lay_out

        def arrange(stage: Stage) -> None:
            layout(replace(stage, bodies=stage.bodies[:laid]))

        try:
            everything = [*items, *clutter, *_strangers(cell, scene, rng)]
            world = World(cell, scene, everything, arrange=arrange)
        except InputError:  # these parcels do not fit on the table
            return counts
        parcels, stage = world.bodies[: len(items)], Stage(cell, world.model, world.data, [], rng)
        with closing(world):
            for number in range(scene * _PICTURES, (scene + 1) * _PICTURES):
                _strew(replace(stage, bodies=world.bodies), world.bodies[laid:])
                shot = photos.shoot(world, parcels, _DISTANCE_M[kind], rng.random() < 0.25, rng)
                labels = [_label(shot, body) for body in shot.masks]
                photos.write(shot, folder, number, scene=f"{self.seed}_{scene}", parcels=labels)
                counts.update(images=1, parcels=len(labels))
                if kind == "pallet":
                    _palletise(replace(stage, bodies=parcels))
                elif kind == "stack" and rng.random() < 0.6:
                    present = [body for body in parcels if body in on_table(world)]
                    max(present or parcels, key=lambda body: body.center[2]).put_away()
        return counts

    def _contents(
        self, kind: str, scene: int, rng: Generator
    ) -> tuple[Cell, list[Item], list[Item]]:
        """The cell, the parcels, and the other objects that are laid out with them."""
        n = int(rng.integers(*_STACKED, endpoint=True))
        cell = load_cell(
            objects=cartons.NAME, layout=self.layout, mount="fixed", n=n, seed=self.seed
        )
        if kind != "clutter":
            return cell, draw_items(cell, scene) if kind == "stack" else _of_a_kind(rng), []
        objects, layout = (
            self.others[scene % len(self.others)],
            self.layout or rng.choice(_CLUTTER_LAYOUTS),
        )
        cell = cell.model_copy(update={"objects": objects, "layout": layout, "n": _CLUTTER})
        return cell, _few(rng), draw_items(cell, scene)


def _of_a_kind(rng: Generator) -> list[Item]:
    size, board = cartons.draw_size(rng), cartons.draw_board(rng)
    return [cartons.carton(size, board, rng) for _ in range(_ON_PALLET)]


def _few(rng: Generator) -> list[Item]:
    """One carton or none."""
    size = cartons.draw_size(rng).clip(max=_LONGEST_IN_CLUTTER_M)
    return [cartons.carton(size, cartons.draw_board(rng), rng)][: rng.integers(2)]


def _strangers(cell: Cell, scene: int, rng: Generator) -> list[Item]:
    """Things that are no parcels: small ones, and planks, plinths and cabinets."""
    small = draw_items(cell.model_copy(update={"objects": procedural.NAME, "n": _STRANGERS}), scene)
    low, high = np.log(_FURNITURE_M)
    sizes = np.exp(rng.uniform(low, high, (_FURNITURE, 3)))
    return [
        *(replace(item, scale=item.scale * rng.uniform(1, 2)) for item in small),
        *(Item("furniture", 1, solids=(Solid(box=tuple(size)),)) for size in sizes),
    ]


def _palletise(stage: Stage) -> None:
    """Tiers of rows, all but touching. The upper ones have gaps."""
    rng, left = stage.rng, list(stage.bodies)
    for body in left:
        body.put_away()
    size = np.ptp(left[0].bounds(), axis=0)
    columns, rows = rng.integers(2, np.clip(0.75 / size[:2], 2, 4).astype(int), endpoint=True)
    pitch, untidy = size + np.append(rng.uniform(0, 0.08, 2) ** 2, 0), rng.uniform(0, 0.03)
    places = [(x, y, 0) for x, y in product(range(columns), range(rows))]
    for x, y, tier in places:
        if tier < 2 and rng.random() < 0.5:
            places.append((x, y, tier + 1))
    for place, body in zip(places, left, strict=False):
        offset = (place - np.array([columns - 1, rows - 1, -1]) / 2) * pitch
        offset += rng.normal(0, untidy / 10, 3) * (1, 1, 0.3)
        turn = rng.integers(2) * np.pi + rng.normal(0, untidy)
        body.place(Pose.from_rpy(stage.middle + offset, (0, 0, turn)))


def _strew(stage: Stage, strangers: list[Body]) -> None:
    """Puts each somewhere on the table, if that place is free."""
    for body in strangers:
        body.put_away()
    for body in strangers:
        half = np.ptp(body.bounds(), axis=0) / 2
        offset = stage.rng.uniform(-1, 1, 2) * (0.35 + half[1])
        body.place(Pose(stage.random_turn(), stage.middle + np.append(offset, half[2])))
        if crowded(stage, body, 0.001):
            body.put_away()


def _label(shot: photos.Shot, body: Body) -> ParcelLabel:
    half, pose = body.item.solids[0].half_extents, shot.pose_of(body)
    up = int(np.abs(body.pose.rotation[2]).argmax())
    side = np.sign(body.pose.rotation[2, up])

    def on_face(places: Array) -> Array:
        return np.insert(places, up, 0.999 * side, axis=1) * half

    left, top, width, height = cv2.boundingRect(shot.masks[body].view(np.uint8))
    return ParcelLabel(
        box=(left - 0.5, top - 0.5, left + width - 0.5, top + height - 0.5),
        face=INTRINSICS.project(pose.apply(on_face(1.0 * _SQUARE))).round(2).tolist(),
        normal=(side * pose.rotation[:, up]).round(5).tolist(),
        visible=shot.shown(body, np.array(list(product(_TICKS[::2], repeat=3))) * half),
        complete=shot.shown(body, on_face(np.array(list(product(_TICKS, repeat=2))))),
    )
