"""A way around obstacles, from OMPL."""

from collections.abc import Callable

import numpy as np
from ompl import base, geometric, util

from grasp_core.errors import UnreachableError
from grasp_core.pose import Array
from grasp_execution.planners.base import SEARCH_S

_SEED = 1


def find_detour(start: Array, goal: Array, room: Array, clear: Callable[[Array], bool]) -> Array:
    """Corners (n, 6) from `start` to `goal`, inside the joint bounds `room` (2, 6).

    `clear` judges the straight moves through (k, 6).
    """
    util.noOutputHandler()
    util.RNG.setSeed(_SEED)
    space, bounds = base.RealVectorStateSpace(6), base.RealVectorBounds(6)
    for joint in range(6):
        bounds.setLow(joint, room[0, joint])
        bounds.setHigh(joint, room[1, joint])
    space.setBounds(bounds)

    def to_state(joints: Array) -> base.State:
        state = space.allocState()
        for joint, angle in enumerate(joints):  # copyFromReals crashes on a space not yet set up
            state[joint] = float(angle)
        return state

    def to_joints(*states: base.State) -> Array:
        return np.array([[state[joint] for joint in range(6)] for state in states])

    class Moves(base.MotionValidator):
        def checkMotion(self, first: base.State, second: base.State) -> bool:
            return clear(to_joints(first, second))

    setup = geometric.SimpleSetup(space)
    information = setup.getSpaceInformation()
    setup.setStateValidityChecker(lambda state: clear(to_joints(state)))
    information.setMotionValidator(Moves(information))
    setup.setStartAndGoalStates(to_state(start), to_state(goal))
    planner = geometric.RRTConnect(information)
    planner.setRange(0.5)
    setup.setPlanner(planner)
    setup.solve(SEARCH_S)
    if not setup.haveExactSolutionPath():
        raise UnreachableError("There is no way around the obstacles.")
    path = setup.getSolutionPath()
    setup.getPathSimplifier().reduceVertices(path)
    return to_joints(*path.getStates())
