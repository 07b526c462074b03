"""What every arm driver shares: its joints come from `joint_states`, and are not taken on trust."""

from abc import ABC, abstractmethod

import numpy as np

from grasp_core.errors import FaultError
from grasp_core.pose import Array
from grasp_core.trajectory import Trajectory
from grasp_execution.connection import Connection
from grasp_execution.gate import START_TOLERANCE_RAD

_SLOWDOWN = 10  # a pendant's speed slider may stretch a trajectory this much
_GRACE_S = 2.0


class ReportingArm(ABC):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._cell = connection.node.cell
        self._names = self._cell.arm_model.joint_names

    def joints(self) -> Array:
        return self._connection.positions(self._names)

    def execute(self, trajectory: Trajectory) -> None:
        self._follow(trajectory, _SLOWDOWN * trajectory.duration + _GRACE_S)
        self._connection.wait(
            lambda: np.abs(self.joints() - trajectory.end).max() < START_TOLERANCE_RAD,
            _GRACE_S,
            lambda: "The arm's driver reported success, but the arm is not at its goal.",
        )

    @abstractmethod
    def _follow(self, trajectory: Trajectory, timeout: float) -> None:
        """Returns when the driver says that it is done, or stops the arm and raises FaultError."""

    def _start_of(self, trajectory: Trajectory) -> Array:
        """Where the arm is now. Taking control takes time, in which it may have been moved."""
        joints = self.joints()
        if np.abs(joints - trajectory.positions[0]).max() > START_TOLERANCE_RAD:
            raise FaultError("The arm is no longer where its trajectory starts.")
        return joints
