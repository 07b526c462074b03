"""A calibration on disk: this project's YAML file, or easy_handeye2's `.calib`."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeFloat, model_validator

from calibration import easy_handeye
from calibration.closed_form import Mount, parse_mount
from calibration.solver import Solution
from calibration.streams import StreamSolution
from grasp_core.errors import InputError
from grasp_core.files import Model, read_yaml, validate
from grasp_core.frame import Intrinsics
from grasp_core.pose import Pose
from grasp_core.writing import write_keeping_earlier, yaml_bytes

FORMAT_VERSION = 1
# Further than this, a position is in millimetres or in the wrong frame.
_MAX_DISTANCE_M = {"wrist": 1.5, "fixed": 10.0}

_Frame = Annotated[str, Field(pattern=r"^\S+$")]


class Errors(Model):
    position_m: NonNegativeFloat  # bounds on the pose's error, with 95% confidence
    rotation_rad: NonNegativeFloat
    used: int
    rejected: int
    holdout_px: NonNegativeFloat | None = None  # from images
    rms_m: NonNegativeFloat | None = None  # from pose streams


class Calibration(Model):
    """The pose of `camera_frame` in `parent_frame`. Other tools' files have no date or errors."""

    format_version: int = Field(ge=FORMAT_VERSION, le=FORMAT_VERSION)
    mount: Annotated[Mount, BeforeValidator(lambda name: parse_mount(str(name)))]
    base_frame: _Frame
    tool_frame: _Frame
    camera_frame: _Frame
    position: tuple[float, float, float]  # metres
    quaternion: tuple[float, float, float, float]  # x, y, z, w
    date: datetime | None = None
    errors: Errors | None = None
    intrinsics: Intrinsics | None = None  # refined with the pose, which holds only with them

    @model_validator(mode="after")
    def _plausible(self) -> Self:
        if (distance := np.linalg.norm(self.pose.position)) > _MAX_DISTANCE_M[self.mount]:
            raise ValueError(
                f"the camera is {distance:.1f} m from {self.parent_frame}; give metres"
            )
        return self

    @staticmethod
    def of(
        solution: Solution | StreamSolution, *, base_frame: str, tool_frame: str, optical_frame: str
    ) -> Calibration:
        """The frames are those that the samples' poses and images were in."""
        bounds = solution.uncertainty
        errors = {"position_m": bounds.position, "rotation_rad": bounds.rotation}
        intrinsics = None
        if isinstance(solution, Solution):
            errors |= {"used": len(solution.used), "rejected": len(solution.rejected)}
            errors["holdout_px"] = solution.holdout_px
            intrinsics = solution.intrinsics if solution.intrinsics_refined else None
        else:
            used = int(solution.inliers.sum())
            errors |= {"used": used, "rejected": len(solution.times) - used, "rms_m": solution.rms}
        data = {
            "format_version": FORMAT_VERSION,
            "mount": solution.mount,
            "base_frame": base_frame,
            "tool_frame": tool_frame,
            "camera_frame": optical_frame,
            "date": datetime.now(UTC).replace(microsecond=0),
            "errors": errors,
            "intrinsics": intrinsics,
        }
        return validate(Calibration, data | _placed(solution.parent_from_camera), "Calibration")

    @property
    def parent_frame(self) -> str:
        return self.tool_frame if self.mount == "wrist" else self.base_frame

    @property
    def pose(self) -> Pose:
        """Of `camera_frame`, which need not be the optical frame: see `parent_from_optical`."""
        return Pose.from_quaternion(self.position, self.quaternion)

    def parent_from_optical(
        self, mount: str, parent_frame: str, from_optical: Mapping[str, Pose]
    ) -> Pose:
        """The optical frame's pose, if this calibration is for that mounting and those frames.

        `from_optical` holds, for each known frame of the camera, the optical frame's pose in it.
        """
        if (self.mount, self.parent_frame) != (mount, parent_frame):
            raise InputError(
                f"The calibration is for a {self.mount} camera in {self.parent_frame}, but the "
                f"cell has a {mount} camera in {parent_frame}."
            )
        if self.camera_frame not in from_optical:
            raise InputError(
                f"The calibration places {self.camera_frame}, but the camera's known frames are: "
                f"{', '.join(from_optical)}."
            )
        return self.pose @ from_optical[self.camera_frame]

    def for_frame(self, frame: str, frame_from_camera: Pose) -> Calibration:
        """The same calibration, placing another frame of the camera, such as `camera_link`."""
        pose = self.pose @ frame_from_camera.inverse()
        return self.model_copy(update={"camera_frame": frame, **_placed(pose)})


def load_calibration(path: Path) -> Calibration:
    data = read_yaml(path)
    if "transform" in (str(key).lower() for key in data):
        data = {"format_version": FORMAT_VERSION, **easy_handeye.to_own(data, path)}
    return validate(Calibration, data, path)


def save_calibration(calibration: Calibration, path: Path) -> Path | None:
    """Writes the format that the suffix names. Returns where an earlier file is now kept."""
    if path.suffix.lower() != easy_handeye.SUFFIX:
        data = calibration.model_dump(mode="json", exclude_none=True)
    elif calibration.intrinsics:
        raise InputError(
            "A .calib file cannot hold the refined intrinsics that this pose needs. Save "
            "it as .yaml, or give the camera those intrinsics and calibrate without refining."
        )
    else:
        data = easy_handeye.from_own(calibration.model_dump(), path.stem)
    return write_keeping_earlier(path, yaml_bytes(data))


def _placed(pose: Pose) -> dict[str, Any]:
    return {"position": (*pose.position.tolist(),), "quaternion": (*pose.quaternion.tolist(),)}
