"""A camera's intrinsics in a file."""

import re
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, ConfigDict, Field, field_validator

from grasp_core.errors import InputError
from grasp_core.files import MAX_YAML_BYTES, Model, read_yaml, validate
from grasp_core.frame import Intrinsics
from grasp_core.tables import as_number, read_data


class _CameraInfo(Model):
    """ROS's camera calibration file, or a CameraInfo message as `ros2 topic echo` prints it."""

    model_config = ConfigDict(extra="ignore")

    width: int = Field(validation_alias=AliasChoices("image_width", "width"))
    height: int = Field(validation_alias=AliasChoices("image_height", "height"))
    matrix: list[float] = Field(
        validation_alias=AliasChoices("camera_matrix", "k"), min_length=9, max_length=9
    )
    distortion: tuple[float, ...] = Field(
        (), validation_alias=AliasChoices("distortion_coefficients", "d")
    )
    distortion_model: str = Field("", pattern="(?i)^(plumb_bob|rational_polynomial|)$")

    @field_validator("matrix", "distortion", mode="before")
    @classmethod
    def _numbers(cls, value: object) -> object:
        if isinstance(value, dict):
            return {str(key).lower(): part for key, part in value.items()}.get("data")
        return value


class _Pinhole(Model):
    """The fields of `Intrinsics`. Other keys are refused, as one may hold the distortion."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()


def read_intrinsics(path: Path, size: tuple[int, int]) -> Intrinsics:
    """From a camera_info file, named terms, or a bare 3 x 3 matrix for images of `size`."""
    if path.suffix.lower() in (".txt", ".csv"):
        matrix, distortion = _read_matrix(path), tuple[float, ...]()
    elif "fx" in map(str.lower, map(str, data := read_yaml(path))):
        return Intrinsics(**validate(_Pinhole, data, path).model_dump())
    else:
        info = validate(_CameraInfo, data, path)
        matrix, distortion, size = info.matrix, info.distortion, (info.width, info.height)
    fx, _, cx, _, fy, cy, *last_row = matrix
    if last_row != [0, 0, 1]:
        raise InputError(f"{path}: the camera matrix's last row must be 0, 0, 1.")
    return Intrinsics(*size, fx, fy, cx, cy, distortion)


def camera_info(intrinsics: Intrinsics) -> dict[str, Any]:
    """As ROS's camera calibration file holds them."""
    distortion = [float(term) for term in intrinsics.distortion]
    return {
        "image_width": int(intrinsics.width),
        "image_height": int(intrinsics.height),
        "camera_name": "camera",
        "camera_matrix": {"rows": 3, "cols": 3, "data": intrinsics.matrix.ravel().tolist()},
        "distortion_model": "rational_polynomial" if len(distortion) == 8 else "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": len(distortion), "data": distortion},
    }


def _read_matrix(path: Path) -> list[float]:
    numbers = []
    for line, cells in read_data(path, MAX_YAML_BYTES):
        for cell in re.findall(r"[^\s;\[\]]+", " ".join(cells)):  # rows may end in semicolons
            if (number := as_number(cell)) is None:
                raise InputError(f"{path}, line {line}: {cell[:40]!r} is not a plain number.")
            numbers.append(number)
    if len(numbers) != 9:
        raise InputError(f"{path} holds {len(numbers)} numbers, not a camera matrix's 3 x 3.")
    return numbers
