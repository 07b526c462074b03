"""Everything about a run that can be refused before a node starts."""

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_execution.collisions import Collisions
from grasp_execution.planners import load_planner
from grasp_execution.planners.ik import InverseKinematics
from grasp_perception import load_detector
from grasp_sim.objects import draw_items

_SCENES_CHECKED = 200


def check_trial(cell: Cell) -> None:
    if not cell.simulated:
        raise InputError("A trial needs a referee, which only a simulated cell has.")
    load_detector(cell.detector, cell.gripper_model)
    load_planner(cell, Collisions(cell))
    solver = InverseKinematics(cell)
    try:
        for place in (*cell.views, cell.drop):
            solver.nearest(place.pose, np.array(cell.arm_model.home))
    except UnreachableError as error:
        raise InputError(f"{error} Mend the cell's views and drop pose for this arm.") from None
    # Reads the meshes, and takes concave ones apart now, while no node is waiting for them.
    for scene in range(min(cell.scenes, _SCENES_CHECKED)):
        draw_items(cell, scene)
