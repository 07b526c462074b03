"""Everything about a run that can be refused before a node starts."""

import sys
from contextlib import redirect_stdout

import numpy as np

from calibration.current import current_calibration
from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner
from grasp_execution.planners.ik import InverseKinematics
from grasp_perception.registry import detector_of
from grasp_sim.d435 import LINK_FROM_OPTICAL
from grasp_sim.objects import draw_items
from grasp_sim.screens import check_screens

_SCENES_CHECKED = 200


def check_trial(cell: Cell) -> None:
    check_motion(cell)
    cell.require_calibration()
    current_calibration(cell, LINK_FROM_OPTICAL)
    check_screens(cell)
    # Reads the meshes, and takes concave ones apart now, while no node is waiting for them.
    for scene in range(min(cell.scenes, _SCENES_CHECKED) if cell.simulated else 0):
        draw_items(cell, scene)


def check_motion(cell: Cell) -> None:
    cell.require_own_file()
    cell.require_live_camera()
    with redirect_stdout(sys.stderr):  # what a user's detector prints is not the result
        detector_of(cell)
    load_planner(cell, Collisions(cell))
    solver = InverseKinematics(cell)
    try:
        for place in (*cell.views, cell.drop):
            solver.nearest(place.pose, np.array(cell.arm_model.home))
    except UnreachableError as error:
        raise InputError(f"{error} Mend the cell's views and drop pose for this arm.") from None
