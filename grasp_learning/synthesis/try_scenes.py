"""Random scenes, cleared object by object, in which grasps are tried for `clutternet`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_core.grasp import Grasp, lift
from grasp_core.gripper import load_gripper
from grasp_core.pose import Array, Pose
from grasp_execution.model import Part
from grasp_learning.data.tries import SUFFIX, Tries
from grasp_learning.synthesis.depth_views import view_from_anywhere
from grasp_learning.synthesis.recipe import draw_cell, draw_name, on_table, take_away
from grasp_perception.clutter.offers import OfferSearch
from grasp_perception.clutter.sections import read_sections
from grasp_perception.clutter.slant import Slant
from grasp_perception.filter import GraspFilter
from grasp_perception.learned.weights import Network, load_networks
from grasp_sim.items import Item
from grasp_sim.objects import draw_items
from grasp_sim.physics import ROLLING_FRICTION_M, TORSIONAL_FRICTION_M
from grasp_sim.probe import Probe, Result
from grasp_sim.world import World

_GRIPPER_SHARES = {"robotiq_2f85": 0.76, "pneumatic": 0.12, "robotiq_2f140": 0.12}
_LAYOUT_SHARES = {"pile": 0.8, "packed": 0.2}
_SQUEEZE = (0.6, 1.0)  # of each axis of half the scanned objects, which multiplies their shapes
_PAD_SOFTNESS = (0.2, 1.0)  # times the protocol's torsional and rolling friction
_FRICTION = (0.45, 0.9)
_OFFERS = 200
_UPRIGHT_TRIES, _TILTED_TRIES = 11, 4  # of each state of a scene
_TILT_RAD = np.radians((12, 45))
_GUIDED_SHARE = 0.75  # of the tries, where there are weights to choose them
_GUIDED_SPREAD = 1.0  # of the noise on the network's logits
_PLACE_ERROR_M = 0.0007
_TURN_ERROR_RAD = np.radians(1)


@dataclass(frozen=True)
class TryScenes:
    objects: tuple[str, ...]  # the sets take turns
    seed: int
    gripper: str | None = None
    layout: str | None = None
    weights: str | None = None  # with these, most tries are among the grasps that they favour

    def cell(self, scene: int) -> Cell:
        rng = np.random.default_rng([self.seed, scene, 3])
        gripper = self.gripper or draw_name(_GRIPPER_SHARES, rng)
        layout = self.layout or draw_name(_LAYOUT_SHARES, rng)
        objects = self.objects[scene % len(self.objects)]
        return draw_cell(objects, gripper, layout, _FRICTION, self.seed, rng)

    def check(self) -> None:
        for scene in range(len(self.objects)):
            draw_items(cell := self.cell(scene), scene)
            if cell.gripper_model.cup:
                raise InputError(f"clutternet is for fingers, which {self.gripper} has not.")
        _guide(self.weights)

    def begin(self, folder: Path, scenes: int) -> Counter[str]:
        return Counter(images=0, tries=0, lifted=0)

    def write_scene(self, scene: int, folder: Path) -> Counter[str]:
        cell, rng = self.cell(scene), np.random.default_rng([self.seed, scene, 4])
        try:
            world = World(cell, scene, [_varied(item, rng) for item in draw_items(cell, scene)])
        except InputError:  # these objects do not fit on the table
            return Counter()
        softness = rng.uniform(*_PAD_SOFTNESS) * np.array(
            [TORSIONAL_FRICTION_M, ROLLING_FRICTION_M]
        )
        world.model.geom_friction[world.model.geom_contype == Part.FINGER, 1:] = softness
        with closing(world):
            states = list(_Collector(world, self.weights, rng).clear())
        if not (tried := [each for state in states for each in state]):
            return Counter()
        sections = np.concatenate([views for views, _ in tried]).astype(np.float16)
        results = np.array([result for views, result in tried for _ in views], np.uint8)
        Tries(sections, results).write(folder / f"{self.seed}-{scene:06d}{SUFFIX}")
        lifted = sum(Result.LIFTED in result for _, result in tried)
        return Counter(images=2 * len(states), tries=len(tried), lifted=lifted)


def _guide(weights: str | None) -> Network | None:
    if weights is None:
        return None
    return load_networks(["clutternet"], None if weights == "shipped" else weights)[0]


def _varied(item: Item, rng: Generator) -> Item:
    squeeze = rng.uniform(*_SQUEEZE, 3) if rng.random() < 0.5 else 1
    return replace(item, hulls=tuple(hull * squeeze for hull in item.hulls))


class _Collector:
    def __init__(self, world: World, weights: str | None, rng: Generator) -> None:
        self._world, self._rng, self._gripper = world, rng, world.cell.gripper_model
        self._search, self._filter = _tools(world.cell.gripper)
        self._network = _guide(weights)

    def clear(self) -> Iterator[list[tuple[Array, Result]]]:
        """The tries of each state. Between two, the topmost objects are taken away."""
        while present := on_table(self._world):
            yield list(self._try_state(share=min(1, 0.3 + len(present) / 5)))
            present.sort(key=lambda body: self._rng.normal(0, 0.015) - body.center[2])
            take_away(self._world, present[: self._rng.integers(1, 3)])

    def _try_state(self, share: float) -> Iterator[tuple[Array, Result]]:
        """Each try's section in the view that it was found in and in another, and its result."""
        rng, gripper = self._rng, self._gripper
        view, other = (view_from_anywhere(self._world, rng) for _ in range(2))
        if not view.targets.any():
            return
        assert view.frame.base_from_camera
        probe = Probe(self._world)
        upright = Slant(view.heights, view.targets), Slant(other.heights, view.targets)
        tilt, bearing = rng.uniform(*_TILT_RAD), rng.uniform(0, 2 * np.pi)
        tilted = tuple(slant.tilted(tilt, bearing) for slant in upright)
        for (slant, second), count in ((upright, _UPRIGHT_TRIES), (tilted, _TILTED_TRIES)):
            if not slant.targets.any():
                continue
            offers, left = self._search.find(slant, _OFFERS), round(share * count)
            for index in self._order(offers.sections)[: 4 * count]:
                passed = self._filter.apply([offers.grasp(index, 1, gripper)], view).grasps
                if not passed:
                    continue
                with suppress(UnreachableError):
                    grasp = self._missed(lift(passed[0], view.frame.base_from_camera))
                    result, left = probe.result_of(grasp), left - 1
                    again = read_sections(second, offers.candidates[np.array([index])], gripper)
                    yield np.stack([offers.sections[index], again[0]]), result
                if not left:
                    break

    def _order(self, sections: Array) -> Array:
        rng, count = self._rng, len(sections)
        if not (self._network and count):
            return rng.permutation(count)
        favour = self._network.run(sections)[:, 0, 0, 0] + rng.gumbel(0, _GUIDED_SPREAD, count)
        mixed = np.where(
            rng.random(count) < _GUIDED_SHARE, np.argsort(-favour), rng.permutation(count)
        )
        return mixed[np.sort(np.unique(mixed, return_index=True)[1])]

    def _missed(self, grasp: Grasp) -> Grasp:
        """As a real arm arrives at it."""
        error = self._rng.normal(0, [[_PLACE_ERROR_M], [_TURN_ERROR_RAD]], (2, 3))
        return replace(grasp, pose=grasp.pose @ Pose.from_rpy(*error))


@cache
def _tools(gripper: str) -> tuple[OfferSearch, GraspFilter]:
    model = load_gripper(gripper)
    return OfferSearch(model), GraspFilter(model)
