"""Analytic inverse kinematics, corrected for an arm's factory calibration if it has one."""

import numpy as np
from eaik.IK_HP import HPRobot
from scipy.optimize import least_squares

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_core.pose import Array, Pose
from grasp_core.robot import FLANGE

_EXACT = 1e-8  # m, and the same in each entry of the rotation


class InverseKinematics:
    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        robot, zero = cell.nominal_arm_model, np.zeros(6)
        base_from = robot.base_from_links(zero)
        moving = [(base_from[link.name], link.joint) for link in robot.links if link.joint]
        tool = base_from[FLANGE] @ cell.flange_from_tool.as_matrix()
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
            raise _out_of_reach(goal)
        best = valid[np.linalg.norm(valid - near, axis=1).argmin()]
        return self._corrected(best, goal) if self._cell.kinematics else best

    def _corrected(self, nominal: Array, goal: Pose) -> Array:
        """A calibrated arm's axes are not quite parallel, so it has no closed form of its own."""
        wanted = goal.as_matrix()
        fit = least_squares(
            lambda joints: (self._cell.base_from_tool(joints) - wanted).ravel(),
            nominal,
            method="lm",
            max_nfev=100,
        )
        if np.abs(fit.fun).max() > _EXACT or ((fit.x < self._lower) | (fit.x > self._upper)).any():
            raise _out_of_reach(goal)
        return fit.x


def _out_of_reach(goal: Pose) -> UnreachableError:
    return UnreachableError(f"The arm cannot reach {np.round(goal.position, 3).tolist()}.")
