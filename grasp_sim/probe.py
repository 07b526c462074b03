"""Trying grasps in a scene without changing it, to label them by what the physics does."""

import copy
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntFlag

import mujoco
import numpy as np

from grasp_core.errors import ArmBlockedError, UnreachableError
from grasp_core.grasp import Grasp
from grasp_core.pose import Array, Pose
from grasp_core.trajectory import Trajectory
from grasp_execution.model import Part
from grasp_execution.planners.ik import InverseKinematics
from grasp_sim.bodies import Body
from grasp_sim.world import World

_POSTURE_RAD = np.pi / 2
_APPROACH_M = 0.04
_APPROACH_S = 0.16
_LIFT_M = 0.1
_LIFT_S = 0.3  # its peak acceleration, 6.7 m/s^2, is above a trial's
_SHAKE_M = 0.02
_SHAKE_S = 0.14
_WEAK_GRIP = 0.3
_MIN_RISE_M = 0.05
_SLIP_M, _SHIFT_M = 0.015, 0.004
_SWING_RAD, _TURN_RAD = np.radians(30), np.radians(7)
_UPSET_M, _STIR_M = 0.03, 0.003


class Result(IntFlag):
    """The others come only with the first. Each is rarer among mediocre grasps than a lift is."""

    FAILED = 0
    LIFTED = 1
    ALONE = 2  # no other object came along, or was upset
    FIRM = 4  # it stayed in the hand without a swing, even when shaken in a weak grip
    CALM = 8  # no other object even stirred; what begins to roll may leave the table
    STILL = 16  # it hardly moved in the hand, from before the fingers closed


class Probe:
    """It keeps the world's present state, and returns to that after every try."""

    def __init__(self, world: World) -> None:
        self._world, self._gripper = world, world.cell.gripper_model
        self._solver = InverseKinematics(world.cell)
        self._saved = copy.copy(world.data)
        self._before = {body: (body.center, body.pose) for body in world.bodies}

    def lifted_by(self, grasp: Grasp) -> Body | None:
        """The one object that a base-frame grasp lifts without a swing, upsetting no other."""
        with self._undone(), suppress(ArmBlockedError, UnreachableError):
            body = self._lift(grasp)
            if body and self._upset(body) < _UPSET_M and self._swing(body) < _SWING_RAD:
                return body
        return None

    def result_of(self, grasp: Grasp) -> Result:
        """Raises UnreachableError, which says nothing about the grasp."""
        with self._undone(), suppress(ArmBlockedError):
            if body := self._lift(grasp):
                slip, swing, upset = self._shake(body, grasp), self._swing(body), self._upset(body)
                return Result(
                    Result.LIFTED
                    | Result.ALONE * (upset < _UPSET_M)
                    | Result.CALM * (upset < _STIR_M)
                    | Result.FIRM * bool(slip < _SLIP_M and swing < _SWING_RAD)
                    | Result.STILL * bool(slip < _SHIFT_M and swing < _TURN_RAD)
                )
        return Result.FAILED

    @contextmanager
    def _undone(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._world.weaken_grip(1)
            mujoco.mj_copyData(self._world.data, self._world.model, self._saved)

    def _lift(self, grasp: Grasp) -> Body | None:
        """What rose furthest between the fingers."""
        world = self._world
        self._approach(grasp)
        deque(world.grip(self._gripper.closed), maxlen=0)
        if not world.holding:
            return None
        self._move(self._joints_at(grasp, (0, 0, _LIFT_M)), _LIFT_S)
        rises = {body: body.center[2] - self._before[body][0][2] for body in world.held()}
        risen = [body for body, rise in rises.items() if rise > _MIN_RISE_M]
        return max(risen, key=rises.__getitem__) if risen and world.holding else None

    def _approach(self, grasp: Grasp) -> None:
        """The motion is simulated only if the fingers touch something on the way."""
        world, fingers = self._world, self._gripper.position_at(grasp.opening)
        end = self._joints_at(grasp, (0, 0, 0))
        world.place_arm(end, fingers)
        start = self._joints_at(grasp, -_APPROACH_M * grasp.pose.rotation[:, 2])
        for joints in np.linspace(start, end, 4):
            world.place_arm(joints, fingers)
            mujoco.mj_fwdPosition(world.model, world.data)
            parts = world.model.geom_contype[world.data.contact.geom]
            if (parts == Part.ARM).any():
                raise UnreachableError("The arm itself is in the way.")
            if (parts & (Part.PALM | Part.FINGER)).any():
                world.place_arm(start, fingers)
                self._move(end, _APPROACH_S)
                return

    def _shake(self, body: Body, grasp: Grasp) -> float:
        """Returns how far the body has moved in the hand."""
        shift = _SHAKE_M * grasp.pose.rotation[:, 1] + (0, 0, _LIFT_M)
        self._world.weaken_grip(_WEAK_GRIP)
        self._move(self._joints_at(grasp, shift), _SHAKE_S)
        return float(np.linalg.norm(body.center - self._before[body][0] - shift))

    def _upset(self, lifted: Body) -> float:
        """The furthest that any other object has moved."""
        others = (body for body in self._before if body is not lifted)
        moved = [np.linalg.norm(body.center - self._before[body][0]) for body in others]
        return float(max(moved, default=0))

    def _swing(self, body: Body) -> float:
        return self._before[body][1].angle_to(body.pose)

    def _joints_at(self, grasp: Grasp, shift: Array | tuple[float, ...]) -> Array:
        """In the arm's usual posture, with the gripper whichever way round is the smaller turn."""
        tool, cell = self._gripper.tool_pose(grasp), self._world.cell
        turned = tool.rotation[:, 0] @ cell.views[0].pose.rotation[:, 0] < 0
        goal = Pose(tool.rotation * ((-1, -1, 1) if turned else 1), tool.position + shift)
        joints = self._solver.nearest(goal, home := np.array(cell.arm_model.home))
        if np.abs(joints - home)[:3].max() > _POSTURE_RAD:
            raise UnreachableError("The arm would need another posture.")
        return joints

    def _move(self, end: Array, duration: float) -> None:
        ends = np.array([self._world.joints, end])
        motion = Trajectory(np.array([0, duration]), ends, np.zeros_like(ends))
        deque(self._world.follow(motion), maxlen=0)
