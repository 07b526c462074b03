"""Gripper drivers."""

from grasp_core.protocols import Gripper
from grasp_execution.connection import Connection
from grasp_execution.grippers.command_action import CommandActionGripper


def connect_gripper(connection: Connection) -> Gripper:
    """The cell's gripper. Nothing moves, not even to activate it, until it is first told to."""
    return CommandActionGripper(connection)
