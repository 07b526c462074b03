"""Arm drivers."""

from grasp_core.protocols import Arm
from grasp_execution.arms.trajectory_action import TrajectoryActionArm
from grasp_execution.connection import Connection


def connect_arm(connection: Connection) -> Arm:
    """The cell's arm. It takes control only when it is first told to move."""
    return TrajectoryActionArm(connection)
