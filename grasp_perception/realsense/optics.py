"""librealsense's lens models and extrinsics, in the stack's terms."""

from dataclasses import replace

import numpy as np
import pyrealsense2 as rs

from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose

_SAMPLES = 15  # along each side of the image
_NEGLIGIBLE_PX = 0.01
_MAX_MISFIT_PX = 0.5
_TERMS = 5


def to_intrinsics(lens: rs.intrinsics) -> Intrinsics:
    """The plumb_bob model that projects as librealsense does.

    Only one of its models is OpenCV's, so the terms are fitted to its projection, not copied.
    """
    pinhole = Intrinsics(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy)
    u, v = (np.linspace(0, size - 1, _SAMPLES) for size in (lens.width, lens.height))
    rays = pinhole.rays(np.dstack(np.meshgrid(u, v)))
    straight = pinhole.project(rays)
    bent = np.array([rs.rs2_project_point_to_pixel(lens, ray) for ray in rays.tolist()])
    if np.abs(bent - straight).max() < _NEGLIGIBLE_PX:
        return pinhole
    # The shift of a pixel is linear in the five terms.
    shifts = [
        (replace(pinhole, distortion=tuple(term)).project(rays) - straight).ravel()
        for term in np.eye(_TERMS)
    ]
    terms = np.linalg.lstsq(np.transpose(shifts), (bent - straight).ravel(), rcond=None)[0]
    fitted = replace(pinhole, distortion=tuple(np.nan_to_num(terms).tolist()))
    if not np.abs(fitted.project(rays) - bent).max() < _MAX_MISFIT_PX:
        raise InputError(f"The colour lens is {lens.model.name}, which plumb_bob cannot describe.")
    return fitted


def to_pose(extrinsics: rs.extrinsics) -> Pose:
    """`b_from_a`, for `a.get_extrinsics_to(b)`, whose rotation is stored column by column."""
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(extrinsics.rotation, (3, 3), order="F")
    matrix[:3, 3] = extrinsics.translation
    return Pose.from_matrix(matrix)


class ColorDepth:
    """Aligning moves each reading to its colour pixel but leaves its value, which is along the
    depth sensor's axis. With the sensors 0.7° apart, that is 3 mm off at 0.25 m from the axis."""

    def __init__(self, color: Intrinsics, depth_from_color: Pose) -> None:
        self._mm_per_m = (1000 / (color.ray_image() @ depth_from_color.rotation[2])).astype(
            np.float32
        )
        self._offset = np.float32(depth_from_color.position[2])

    def millimetres(self, units: Array, metres_per_unit: float) -> Array:
        """uint16 along the colour sensor's axis, and 0 for no reading."""
        mm = np.rint((units * np.float32(metres_per_unit) - self._offset) * self._mm_per_m)
        valid = (units > 0) & (mm > 0) & (mm <= np.iinfo(np.uint16).max)
        return np.where(valid, mm, 0).astype(np.uint16)
