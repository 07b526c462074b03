"""Reading colour, depth and masks from files, and writing pictures."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from grasp_core.errors import InputError
from grasp_core.files import one_line, read_bytes
from grasp_core.pose import Array

MAX_IMAGE_BYTES = 200_000_000
MAX_PIXELS = 25_000_000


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
