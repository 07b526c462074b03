"""Planners, by name."""

from collections.abc import Callable

from grasp_core.cell import Cell
from grasp_core.errors import UnknownNameError
from grasp_core.protocols import Planner
from grasp_execution.collisions import Collisions
from grasp_execution.planners.embedded import EmbeddedPlanner

_PLANNERS: dict[str, Callable[[Cell, Collisions, Callable[[], None]], Planner]] = {
    "embedded": EmbeddedPlanner,
}


def planner_name(cell: Cell) -> str:
    """The planner that the cell runs with here, which is never `auto`."""
    name = cell.planner.strip().lower()
    if name == "auto":
        return "embedded"
    if name not in _PLANNERS:
        raise UnknownNameError("planner", cell.planner, ["auto", *_PLANNERS])
    return name


def load_planner(
    cell: Cell, collisions: Collisions, poll: Callable[[], None] = lambda: None
) -> Planner:
    """`poll` is called every few milliseconds of a long plan, and raises to abandon it."""
    return _PLANNERS[planner_name(cell)](cell, collisions, poll)
