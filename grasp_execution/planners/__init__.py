"""Planners, by name."""

from collections.abc import Callable
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnknownNameError
from grasp_core.protocols import Planner

if TYPE_CHECKING:
    from grasp_execution.collisions import Collisions

# Imported on demand: MoveIt's process must not load the embedded planner's OMPL beside its own.
_PLANNERS = {
    "embedded": "grasp_execution.planners.embedded:EmbeddedPlanner",
    "moveit": "grasp_execution.planners.moveit.planner:MoveItPlanner",
}


def moveit_installed() -> bool:
    spec = find_spec("moveit")
    return spec is not None and spec.origin is not None  # any folder of that name has a spec


def planner_name(cell: Cell) -> str:
    """The planner that the cell runs with here, which is never `auto`."""
    name = cell.planner.strip().lower()
    if name == "auto":
        # A MoveIt configuration may hold geometry that the embedded planner knows nothing of.
        return "moveit" if cell.moveit_config or moveit_installed() else "embedded"
    if name not in _PLANNERS:
        raise UnknownNameError("planner", cell.planner, ["auto", *_PLANNERS])
    return name


def load_planner(
    cell: Cell, collisions: "Collisions", poll: Callable[[], None] = lambda: None
) -> Planner:
    """`poll` is called every few milliseconds of a long plan, and raises to abandon it."""
    name = planner_name(cell)
    if name == "moveit" and not moveit_installed():
        raise InputError(
            "This cell plans with MoveIt, but moveit_py is not installed. Install "
            "ros-jazzy-moveit-py, ros-jazzy-moveit-planners and ros-jazzy-moveit-kinematics, "
            "or choose the planner embedded."
        )
    return resolve_name(_PLANNERS[name])(cell, collisions, poll)
