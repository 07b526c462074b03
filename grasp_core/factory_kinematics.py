"""A UR's own link placements, from the file that `ur_calibration` extracts from its controller."""

from pathlib import Path

import numpy as np
from pydantic import ConfigDict

from grasp_core.errors import InputError
from grasp_core.files import Model, read_yaml, validate
from grasp_core.robot import ArmLink, Robot

_MAX_SHIFT_M = 0.01
_MAX_TURN_RAD = 0.03


class _Origin(Model):
    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float


class _Origins(Model):
    model_config = ConfigDict(extra="ignore")

    shoulder: _Origin
    upper_arm: _Origin
    forearm: _Origin
    wrist_1: _Origin
    wrist_2: _Origin
    wrist_3: _Origin


class _File(Model):
    kinematics: _Origins


def with_factory_kinematics(robot: Robot, path: Path) -> Robot:
    origins = validate(_File, read_yaml(path), path).kinematics
    links = {link.name: link for link in robot.links}
    for name, origin in origins:
        nominal = links.get(f"{name}_link")
        if nominal is None:
            raise InputError(f"{path} is for a UR, which {robot.name} is not.")
        placed = {
            "xyz": (origin.x, origin.y, origin.z),
            "rpy": (origin.roll, origin.pitch, origin.yaw),
        }
        link = links[nominal.name] = validate(ArmLink, nominal.model_dump() | placed, path)
        shift = np.linalg.norm(link.pose.position - nominal.pose.position)
        if shift > _MAX_SHIFT_M or link.pose.angle_to(nominal.pose) > _MAX_TURN_RAD:
            raise InputError(f"{path}: {name} is far from a {robot.name}'s. Is it another model's?")
    return robot.model_copy(update={"links": tuple(links.values())})
