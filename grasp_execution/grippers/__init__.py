"""Gripper drivers."""

from grasp_core.protocols import Gripper
from grasp_execution.connection import Connection
from grasp_execution.grippers.command_action import CommandActionGripper, ParallelActionGripper
from grasp_execution.grippers.digital import DigitalGripper
from grasp_execution.grippers.robotiq import RobotiqGripper
from grasp_execution.grippers.robotiq_links import ModbusLink, UrCapLink
from grasp_execution.grippers.signals import MotoRos2Signals, UrDriverSignals, UrRtdeSignals


def connect_gripper(connection: Connection) -> Gripper:
    """The cell's gripper. Nothing moves, not even to activate it, until it is first told to."""
    match connection.node.cell.gripper_driver.type:
        case "parallel_action":
            return ParallelActionGripper(connection)
        case "modbus":
            return RobotiqGripper(connection, ModbusLink)
        case "urcap":
            return RobotiqGripper(connection, UrCapLink)
        case "ur_driver_io":
            return DigitalGripper(connection, UrDriverSignals)
        case "ur_rtde_io":
            return DigitalGripper(connection, UrRtdeSignals)
        case "motoros2_io":
            return DigitalGripper(connection, MotoRos2Signals)
        case _:
            return CommandActionGripper(connection)
