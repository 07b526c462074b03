"""A cell as it is while it is calibrated, and the live calibration as one call."""

from pathlib import Path
from typing import Any

import numpy as np

from calibration.board_images import board_image
from calibration.boards import parse_board
from calibration.refusals import RefusedError
from grasp_bringup.console import Console
from grasp_bringup.graph import Graph
from grasp_bringup.processes import Processes
from grasp_core.cell import Cell
from grasp_core.errors import GraspError, InputError
from grasp_core.shapes import Shape
from grasp_ros import names

SIMULATED_START_ERROR = (0.03, float(np.radians(5)))

_CLEARED_TABLE_M = 0.08  # nothing on the table is higher than this
_PLATE_THICKNESS_M = 0.02


def while_calibrating(cell: Cell, moving: bool) -> dict[str, Any]:
    """Overrides: the table is clear, and a fixed camera's board is a plate on the flange."""
    image = board_image(parse_board(cell.board))
    low, high = cell.workspace.min, cell.workspace.max
    overrides: dict[str, Any] = {
        "workspace": {"min": low, "max": (*high[:2], low[2] + _CLEARED_TABLE_M)}
    }
    if cell.simulated:
        simulation = cell.simulation.model_dump() | {"calibration_error": SIMULATED_START_ERROR}
        overrides["simulation"] = simulation
    if cell.mount == "fixed" and moving:
        if (place := cell.mounting.board) is None:
            raise InputError(
                "The planner must know where the board is on the flange: give mounts.fixed.board."
            )
        box = (image.width, image.height, _PLATE_THICKNESS_M)
        behind = tuple(place.pose.advanced(-_PLATE_THICKNESS_M / 2).position)
        plate = Shape(box=box, xyz=behind, rpy=place.rpy)
        overrides["attachments"] = [shape.model_dump() for shape in (*cell.attachments, plate)]
    return overrides


def calibrate_live(graph: Graph, folder: Path) -> str:
    """Starts the nodes, calls the service, and returns its answer."""
    with (
        Processes(graph.calibration(folder), graph.environment, folder / "nodes") as processes,
        Console(graph, processes.finished) as console,
    ):
        console.await_publisher(names.GOAL_RESULT)
        answer = console.call(f"{names.HAND_EYE}/calibrate")
    if not answer.success:
        refused = answer.message.startswith(str(RefusedError("")))
        raise (InputError if refused else GraspError)(answer.message)
    return answer.message
