"""The drive of a parallel gripper."""

import mujoco
import numpy as np

from grasp_core.gripper import GripperModel
from grasp_execution.model import joint_addresses
from grasp_sim.physics import STIFF

_STALL_SPEED_M_S = 0.003
GRIP_TOLERANCE = 0.01  # of the stroke; nearer than this, the fingers have arrived
_BRAKING_S = 0.015  # without it, they ring about their goal


def add_finger_drive(spec: mujoco.MjSpec, gripper: GripperModel) -> None:
    """One motor on the first joint, which the others are coupled to."""
    gearing = gripper.max_opening / gripper.closed
    driven, *followers = gripper.joint_names
    actuator = spec.add_actuator(target=driven, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    stiffness = gripper.force * gearing / (GRIP_TOLERANCE * gripper.closed)
    actuator.set_to_position(kp=stiffness, kv=stiffness * _BRAKING_S)
    actuator.forcelimited, actuator.forcerange = True, (-1, 1)
    for name in gripper.joint_names:
        spec.joint(name).armature = gearing**2  # a kilogram at the pad
    for name in followers:
        coupling = spec.add_equality(
            type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=driven, **STIFF
        )
        coupling.data[:5] = (0, 1, 0, 0, 0)


class Fingers:
    def __init__(self, gripper: GripperModel, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._gripper, self._model, self._data = gripper, model, data
        self._joint = joint_addresses(model, gripper.joint_names)[0]
        self.strength = 1.0
        self.update()

    @property
    def position(self) -> float:
        return float(self._data.qpos[self._joint])

    @property
    def speed(self) -> float:
        return float(self._data.qvel[self._joint])

    @property
    def still(self) -> bool:
        return abs(self.speed) * self._gearing < _STALL_SPEED_M_S

    @property
    def arrived(self) -> bool:
        return abs(self.position - self._data.ctrl[-1]) < GRIP_TOLERANCE * self._gripper.closed

    @property
    def holding(self) -> bool:
        return self._gripper.holds_at(self._gripper.opening_at(self.position))

    def command(self, position: float) -> None:
        closed = self._gripper.closed
        if self._gripper.binary:
            position = closed if position > closed / 2 else 0
        self._data.ctrl[-1] = np.clip(position, 0, closed)

    def update(self) -> None:
        """Scales the drive to the linkage's present gearing, so that the pads press with the
        file's force and, unloaded, move at its speed."""
        gripper = self._gripper
        step = gripper.closed / 64
        position = min(max(self.position, 0), gripper.closed - step)
        self._gearing = (gripper.opening_at(position) - gripper.opening_at(position + step)) / step
        effort = self.strength * gripper.force * self._gearing
        self._model.actuator_forcerange[-1] = (-effort, effort)
        self._model.dof_damping[self._joint] = effort * self._gearing / gripper.speed
