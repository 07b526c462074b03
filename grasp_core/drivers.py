"""How a real cell's arm and gripper are reached. A simulated cell always uses the defaults."""

from typing import Literal

from grasp_core.files import Model


class ArmDriver(Model):
    type: Literal["action"] = "action"


class GripperDriver(Model):
    type: Literal["action"] = "action"
