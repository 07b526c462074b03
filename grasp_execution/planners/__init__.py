"""Planners, by name."""

from collections.abc import Callable

from grasp_core.cell import Cell
from grasp_core.errors import UnknownNameError
from grasp_core.protocols import Planner
from grasp_execution.collisions import Collisions
from grasp_execution.planners.embedded import EmbeddedPlanner

_PLANNERS: dict[str, Callable[[Cell, Collisions], Planner]] = {"embedded": EmbeddedPlanner}


def load_planner(cell: Cell, collisions: Collisions) -> Planner:
    name = cell.planner.strip().lower()
    if name not in _PLANNERS:
        raise UnknownNameError("planner", cell.planner, _PLANNERS)
    return _PLANNERS[name](cell, collisions)
