"""The Cornell Grasping Dataset's files: rectangles, point clouds and object ids."""

import math
import re
from pathlib import Path

import numpy as np

from grasp_core.errors import InputError
from grasp_core.files import read_text
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_core.tables import read_data
from grasp_learning.data.label_files import MAX_LABEL_BYTES, read_table

MAX_CLOUD_BYTES = 50_000_000
CLOUD_SHAPE = (480, 640)

_CLOUD_FIELDS = "FIELDS x y z rgb index"
_MAX_CORNER_ERROR_PX = 10.0


def read_grasps(path: Path) -> list[Rectangle]:
    """Every rectangle of a cpos file, those with NaN too."""
    rows = read_table(path, ("x", "y"))
    if len(rows) % 4:
        raise InputError(
            f"{path} is cut off: it has {len(rows)} corners, and a rectangle takes four. "
            "Complete or remove the last rectangle."
        )
    corners = np.array(rows).reshape(-1, 4, 2)
    with np.errstate(invalid="ignore", over="ignore"):
        # A file that ends in the middle of its last number still has four corners a rectangle.
        for a, b, c, d in corners[-1:]:
            if _MAX_CORNER_ERROR_PX < math.dist(a + c, b + d) < math.inf:
                raise InputError(
                    f"{path} is cut off, or its last four corners do not go round a rectangle. "
                    "Mend or remove them."
                )
        return [Rectangle.from_corners(four) for four in corners]


def read_object_ids(path: Path) -> dict[int, str]:
    """The object that each image shows, by the image's number, from a z.txt."""
    ids: dict[int, str] = {}
    for line, (image, *rest) in read_data(path, MAX_LABEL_BYTES):
        if not (re.fullmatch(r"\d{1,18}", image) and rest and rest[0]):
            raise InputError(
                f"{path}, line {line}: it is cut off or not an image's number and an object's id. "
                "Mend or remove the line."
            )
        if ids.setdefault(int(image), rest[0]) != rest[0]:
            raise InputError(
                f"{path}, line {line}: image {image} is given a second object. Keep one."
            )
    return ids


def read_cloud(path: Path) -> Array:
    """(480, 640) metres from the cloud's origin, and 0 where it has no point."""
    header, _, body = read_text(path, MAX_CLOUD_BYTES).partition("DATA ascii")
    if _CLOUD_FIELDS not in " ".join(header.split()) or not body.strip():
        raise InputError(
            f"{path} is cut off or not an ASCII point cloud with {_CLOUD_FIELDS}. "
            "Restore or remove it."
        )
    damaged = InputError(
        f"{path} is cut off or damaged: it needs a row of five numbers for each of its POINTS. "
        "Restore or remove it."
    )
    try:
        points = np.loadtxt(body.splitlines(), usecols=(0, 1, 2, 4), ndmin=2)
    except ValueError:
        raise damaged from None
    stated = re.search(r"POINTS\s+(\d{1,9})", header)
    if stated and int(stated[1]) != len(points):
        raise damaged
    depth, pixels = np.zeros(CLOUD_SHAPE), points[:, 3]
    if not np.all((pixels >= 0) & (pixels < depth.size)):
        raise InputError(
            f"{path} has an index outside a 640 x 480 image. Give the depth as a TIFF instead."
        )
    depth.flat[pixels.astype(int)] = np.linalg.norm(points[:, :3], axis=1) / 1000
    return depth
