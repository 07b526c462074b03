"""What the scenes with grasps share: their random cells, and how they are emptied."""

from collections.abc import Mapping, Sequence
from functools import cache

from numpy.random import Generator

from grasp_core.cell import Cell, load_cell
from grasp_sim.bodies import Body
from grasp_sim.world import World

_OBJECTS = (5, 10)  # from, to
_SETTLING_S = 0.6


def draw_name(shares: Mapping[str, float], rng: Generator) -> str:
    return str(rng.choice([*shares], p=[*shares.values()]))


def draw_cell(
    objects: str,
    gripper: str,
    layout: str,
    friction: tuple[float, float],
    seed: int,
    rng: Generator,
) -> Cell:
    """With a fixed camera and a random number of objects. `friction` is the pads' range."""
    n = int(rng.integers(*_OBJECTS, endpoint=True))
    return _cell(objects, gripper, layout, friction).model_copy(update={"n": n, "seed": seed})


def on_table(world: World) -> list[Body]:
    return [body for body in world.bodies if world.cell.workspace.contains(body.center)]


def take_away(world: World, bodies: Sequence[Body]) -> None:
    """What they bore then falls, and comes to rest."""
    for body in on_table(world):
        body.wake()
    for body in bodies:
        body.put_away()
    world.wait(_SETTLING_S)


@cache
def _cell(objects: str, gripper: str, layout: str, friction: tuple[float, float]) -> Cell:
    simulation = {"pad_friction": friction}
    return load_cell(
        objects=objects, gripper=gripper, layout=layout, mount="fixed", simulation=simulation
    )
