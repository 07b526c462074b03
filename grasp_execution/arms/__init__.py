"""Arm drivers. They are imported late, so that the process of `ur_stream` loads no ROS."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grasp_core.protocols import Arm
    from grasp_execution.connection import Connection


def connect_arm(connection: Connection) -> Arm:
    """The cell's arm. It takes control only when it is first told to move."""
    match connection.node.cell.arm_driver.type:
        case "motoros2":
            from grasp_execution.arms.motoros2 import MotoRos2Arm

            return MotoRos2Arm(connection)
        case "ur_rtde":
            from grasp_execution.arms.ur_direct import UrDirectArm

            return UrDirectArm(connection)
        case _:
            from grasp_execution.arms.trajectory_action import TrajectoryActionArm

            return TrajectoryActionArm(connection)
