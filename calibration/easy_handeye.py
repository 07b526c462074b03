"""easy_handeye2's file, to and from the keys of this project's."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict

from grasp_core.files import AnyCase, Model, validate

SUFFIX = ".calib"


class _Vector(Model):
    x: float
    y: float
    z: float


class _Quaternion(_Vector):
    w: float


class _Transform(Model):
    translation: _Vector
    rotation: _Quaternion


class _Parameters(Model):
    model_config = ConfigDict(extra="ignore")

    calibration_type: Annotated[Literal["eye_in_hand", "eye_on_base"], AnyCase]
    robot_base_frame: str
    robot_effector_frame: str
    tracking_base_frame: str


class _File(Model):
    parameters: _Parameters
    transform: _Transform


def to_own(data: dict[str, Any], source: Path) -> dict[str, Any]:
    file = validate(_File, data, source)
    parameters, shift, turn = file.parameters, file.transform.translation, file.transform.rotation
    return {
        "mount": "wrist" if parameters.calibration_type == "eye_in_hand" else "fixed",
        "base_frame": parameters.robot_base_frame,
        "tool_frame": parameters.robot_effector_frame,
        "camera_frame": parameters.tracking_base_frame,
        "position": (shift.x, shift.y, shift.z),
        "quaternion": (turn.x, turn.y, turn.z, turn.w),
    }


def from_own(own: dict[str, Any], name: str) -> dict[str, Any]:
    parameters = {
        "name": name,
        "calibration_type": "eye_in_hand" if own["mount"] == "wrist" else "eye_on_base",
        "robot_base_frame": own["base_frame"],
        "robot_effector_frame": own["tool_frame"],
        "tracking_base_frame": own["camera_frame"],
        "tracking_marker_frame": "board",
        "freehand_robot_movement": True,
        "move_group_namespace": "/",
        "move_group": "manipulator",
    }
    transform = {
        "translation": dict(zip("xyz", own["position"], strict=True)),
        "rotation": dict(zip("xyzw", own["quaternion"], strict=True)),
    }
    return {"parameters": parameters, "transform": transform}
