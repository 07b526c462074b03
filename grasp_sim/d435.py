"""What a RealSense D435 makes of a true depth image."""

import cv2
import numpy as np

from grasp_core.frame import BODY_FROM_OPTICAL, Intrinsics
from grasp_core.pose import Array, Pose
from grasp_core.stereo_shadows import BASELINE_M

INTRINSICS = Intrinsics(width=640, height=480, fx=615.0, fy=615.0, cx=319.5, cy=239.5)
DEPTH_FROM_COLOR = Pose.from_rpy((-0.015, 0, 0))  # between the optical frames
LINK_FROM_OPTICAL = BODY_FROM_OPTICAL @ DEPTH_FROM_COLOR

_STEREO_FOCAL_PX = 424
_SUBPIXEL_PX = 0.08
_RANGE_M = (0.18, 10.0)
_GRAZING_RAD = np.radians(78)
_NOISE_GRAIN_PX = 4  # stereo matching windows overlap, so neighbouring errors are alike
_GLARE_GRAIN_PX = 8
_GLARE_LEVEL = -0.25  # the smooth field is below this on two fifths of shiny metal
_MIRROR_LEVEL = 0.43  # and below this on two thirds of polished metal
_COLOR_NOISE = 2.0


def measure_depth(
    depth: Array, shiny: Array, polished: Array, rng: np.random.Generator, noise: float = 1.0
) -> Array:
    """uint16 millimetres, 0 for no reading, from true metres and masks of the kinds of metal.

    `noise` multiplies the camera's own.
    """
    error = depth**2 * (noise * _SUBPIXEL_PX / (_STEREO_FOCAL_PX * BASELINE_M))
    noisy = depth + error * _smooth_noise(rng, _NOISE_GRAIN_PX)
    holes = (depth < _RANGE_M[0]) | (depth > _RANGE_M[1]) | _hidden(depth) | _grazing(depth)
    glare = _smooth_noise(rng, _GLARE_GRAIN_PX)
    holes |= shiny & (glare < _GLARE_LEVEL) | polished & (glare < _MIRROR_LEVEL)
    return np.where(holes, 0, np.rint(noisy * 1000)).astype(np.uint16)


def measure_color(rgb: Array, rng: np.random.Generator) -> Array:
    noise = _COLOR_NOISE * rng.standard_normal((*rgb.shape[:2], 1), dtype=np.float32)
    return np.rint(rgb + noise).clip(0, 255).astype(np.uint8)


def _smooth_noise(rng: np.random.Generator, grain: int) -> Array:
    size = (INTRINSICS.width, INTRINSICS.height)
    coarse = rng.standard_normal((size[1] // grain, size[0] // grain), dtype=np.float32)
    fine = cv2.resize(coarse, size, interpolation=cv2.INTER_LINEAR)
    return fine / fine.std()


def _hidden(depth: Array) -> Array:
    """Where something nearer blocks the second imager, which sits to the right."""
    column = np.arange(depth.shape[1], dtype=np.float32) - INTRINSICS.fx * BASELINE_M / depth
    return np.minimum.accumulate(column[:, ::-1], axis=1)[:, ::-1] < column - 0.5


def _grazing(depth: Array) -> Array:
    """Where the surface is seen nearly edge on, which includes every jump in depth."""
    down, right = np.gradient(depth)
    return np.hypot(down, right) * INTRINSICS.fx / depth > np.tan(_GRAZING_RAD)
