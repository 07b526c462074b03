"""Reading colour, depth, masks and intrinsics from files."""

import io
import re
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import AliasChoices, ConfigDict, Field, field_validator

from grasp_core.errors import InputError
from grasp_core.files import MAX_YAML_BYTES, Model, one_line, read_bytes, read_yaml, validate
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array

MAX_IMAGE_BYTES = 200_000_000
MAX_PIXELS = 25_000_000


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


def read_intrinsics(path: Path, size: tuple[int, int]) -> Intrinsics:
    """From a camera_info file, or from a bare 3 x 3 matrix for images of `size` (width, height)."""
    if path.suffix.lower() in (".txt", ".csv"):
        matrix, distortion = _read_matrix(path), tuple[float, ...]()
    else:
        info = validate(_CameraInfo, read_yaml(path), path)
        matrix, distortion, size = info.matrix, info.distortion, (info.width, info.height)
    fx, _, cx, _, fy, cy, *last_row = matrix
    if last_row != [0, 0, 1]:
        raise InputError(f"{path}: the camera matrix's last row must be 0, 0, 1.")
    return Intrinsics(*size, fx, fy, cx, cy, distortion)


def _read_matrix(path: Path) -> list[float]:
    text = read_bytes(path, MAX_YAML_BYTES).decode("utf-8-sig", errors="replace")
    if ";" in text:  # a spreadsheet that separates cells with semicolons writes decimal commas
        text = text.replace(",", ".")
    rows = [re.findall(r'[^\s,;"\[\]]+', line.partition("#")[0]) for line in text.splitlines()]
    words = [word for row in rows if row and not row[0][0].isalpha() for word in row]  # no titles
    try:
        return np.array(words, dtype=float).reshape(9).tolist()
    except ValueError:
        raise InputError(
            f"{path} must hold just the 9 numbers of a 3 x 3 camera matrix, as UTF-8 text."
        ) from None


def read_color(path: Path) -> Array:
    """(height, width, 3) uint8 RGB."""
    image = _open_image(path)
    if image.mode.startswith(("I", "F")):
        raise InputError(f"{path} is a depth image, not a colour one. Give colour first.")
    return np.asarray(image.convert("RGB"))


def read_depth(path: Path, scale: float | None = None) -> Array:
    """(height, width) metres. `scale` is metres per unit: by default 0.001, or 1 for floats."""
    values = _read_array(path)
    if values.ndim != 2 or values.dtype.kind not in "uif" or values.dtype.itemsize < 2:
        raise InputError(f"{path} is not a depth image: it needs one channel of 16 bits or more.")
    if scale is None:
        scale = 1.0 if values.dtype.kind == "f" else 0.001
    if not 0 < scale < np.inf:
        raise InputError(f"The depth scale must be positive, in metres per unit; got {scale}.")
    return values * scale


def read_mask(path: Path) -> Array:
    """(height, width) bool: true where the file is not black."""
    values = _read_array(path)
    return np.atleast_3d(values)[..., :3].max(axis=2) != 0


def write_picture(path: Path, rgb: Array) -> None:
    try:
        Image.fromarray(rgb).save(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    except ValueError:
        raise InputError(f"Cannot write {path}: end the name with .png or .jpg.") from None


def _read_array(path: Path) -> Array:
    if path.suffix.lower() != ".npy":
        return np.asarray(_open_image(path))
    content = read_bytes(path, MAX_IMAGE_BYTES)
    try:
        return np.squeeze(np.lib.format.read_array(io.BytesIO(content), allow_pickle=False))
    except (ValueError, MemoryError) as error:
        raise InputError(f"{path} is cut off or not a NumPy array: {one_line(error)}.") from None


def _open_image(path: Path) -> Image.Image:
    # Pillow refuses a cut-off JPEG, where OpenCV pads it with grey.
    content = read_bytes(path, MAX_IMAGE_BYTES)
    try:
        image = Image.open(io.BytesIO(content))
        if image.width * image.height > MAX_PIXELS:
            raise InputError(f"{path} has more than the limit of {MAX_PIXELS:,} pixels.")
        image.load()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{path} is cut off or not an image.") from None
    return image
