"""Analytic inverse kinematics."""

import numpy as np
from eaik.IK_HP import HPRobot

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_core.pose import Array, Pose


class InverseKinematics:
    def __init__(self, cell: Cell) -> None:
        robot, zero = cell.arm_model, np.zeros(6)
        base_from = robot.base_from_links(zero)
        moving = [(base_from[link.name], link.joint) for link in robot.links if link.joint]
        tool = cell.base_from_tool(zero)
        axes = np.array([transform[:3, :3] @ joint.axis for transform, joint in moving])
        origins = [np.zeros(3), *(transform[:3, 3] for transform, _ in moving), tool[:3, 3]]
        # The solver looks for exactly parallel and crossing axes.
        self._solver = HPRobot(axes.round(9), np.diff(origins, axis=0).round(9))
        self._tool_at_zero = tool[:3, :3]
        self._lower, self._upper = robot.limits
        if not self._solver.hasKnownDecomposition():
            raise InputError(f"The arm {robot.name!r} has no closed-form inverse kinematics.")

    def nearest(self, goal: Pose, near: Array) -> Array:
        """The joint angles inside the limits, nearest to `near`, that put the tool at `goal`."""
        result = self._solver.IK(
            Pose(goal.rotation @ self._tool_at_zero.T, goal.position).as_matrix()
        )
        exact = np.reshape(result.Q, (-1, 6))[~np.asarray(result.is_LS, dtype=bool)]
        turned = exact + 2 * np.pi * np.round((near - exact) / (2 * np.pi))
        turned += 2 * np.pi * ((turned < self._lower).astype(int) - (turned > self._upper))
        valid = turned[((turned >= self._lower) & (turned <= self._upper)).all(axis=1)]
        if not len(valid):
            raise UnreachableError(f"The arm cannot reach {np.round(goal.position, 3).tolist()}.")
        return valid[np.linalg.norm(valid - near, axis=1).argmin()]
