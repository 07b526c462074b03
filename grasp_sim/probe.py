"""Trying grasps in a scene without changing it, to label them by what the physics does."""

import copy

import mujoco
import numpy as np

from grasp_core.errors import ArmBlockedError, UnreachableError
from grasp_core.grasp import Grasp
from grasp_core.pose import Pose
from grasp_core.trajectory import Trajectory
from grasp_execution.planners.ik import InverseKinematics
from grasp_sim.bodies import Body
from grasp_sim.world import World

_LIFT_M = 0.08
_LIFT_S = 0.28  # its peak acceleration, 6 m/s^2, is above a trial's
_MIN_RISE_M = 0.06
_MAX_SWING_RAD = np.radians(35)
_MAX_UPSET_M = 0.03


class Probe:
    """It keeps the world's present state, and returns to that after every try."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._solver = InverseKinematics(world.cell)
        self._saved = copy.copy(world.data)

    def lifted_by(self, grasp: Grasp) -> Body | None:
        """The one object that a base-frame grasp lifts cleanly: firmly, and upsetting no other.

        The fingers begin at the grasp, so it must have passed the filter.
        """
        world = self._world
        before = {body: (body.center, body.pose) for body in world.bodies}
        try:
            self._close_and_lift(grasp)
            held = world.held()
            if len(held) != 1:
                return None
            center, pose = before.pop(body := held[0])
            firm = body.center[2] - center[2] > _MIN_RISE_M
            firm &= pose.angle_to(body.pose) < _MAX_SWING_RAD
            upset = [np.linalg.norm(other.center - was) for other, (was, _) in before.items()]
            return body if firm and max(upset, default=0) < _MAX_UPSET_M else None
        except (ArmBlockedError, UnreachableError):
            return None
        finally:
            mujoco.mj_copyData(world.data, world.model, self._saved)

    def _close_and_lift(self, grasp: Grasp) -> None:
        world, gripper = self._world, self._world.cell.gripper_model
        tool = gripper.tool_pose(grasp)
        low = self._solver.nearest(tool, world.joints)
        high = self._solver.nearest(Pose.from_rpy((0, 0, _LIFT_M)) @ tool, low)
        world.place_arm(low, gripper.position_at(grasp.opening))
        lift = Trajectory(np.array([0, _LIFT_S]), np.array([low, high]), np.zeros((2, len(low))))
        for motion in (world.grip(gripper.closed), world.follow(lift)):
            for _ in motion:
                pass
