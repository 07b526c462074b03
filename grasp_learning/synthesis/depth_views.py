"""A scene's depth from anywhere, as cameras of many kinds would give it."""

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.frame import Frame
from grasp_core.height_map import map_workspace
from grasp_core.pose import Array, Pose
from grasp_learning.synthesis.appearance import render_from_anywhere
from grasp_perception.view import View
from grasp_sim import d435
from grasp_sim.world import World

_DISTANCE_M = (0.42, 0.95)
_PERFECT_SHARE = 0.15  # have neither noise nor holes, as from another simulator
_BLURRED_SHARE = 0.2  # have the rounded edges of real stereo
_NOISE = (0.5, 2.5)  # times the D435's
_BLUR_PX = (1.0, 2.5)
_CALIBRATION_M = 0.0008  # deviations, on each axis
_CALIBRATION_RAD = np.radians(0.08)


def view_from_anywhere(world: World, rng: Generator) -> View:
    """Its `base_from_camera` is a little off, as a calibration is."""
    base_from_camera, (rgb, depth, geoms) = render_from_anywhere(world, rng, _DISTANCE_M)
    if rng.random() > _PERFECT_SHARE:
        noise = float(np.exp(rng.uniform(*np.log(_NOISE))))
        depth = d435.measure_depth(depth, *world.metal(geoms), rng, noise) / np.float32(1000)
        depth = _blurred(depth, rng.uniform(*_BLUR_PX)) if rng.random() < _BLURRED_SHARE else depth
    error = Pose.from_rpy(rng.normal(0, _CALIBRATION_M, 3), rng.normal(0, _CALIBRATION_RAD, 3))
    frame = Frame(rgb, depth, d435.INTRINSICS, base_from_camera @ error)
    return View.of(frame, map_workspace(frame, world.cell.workspace))


def _blurred(depth: Array, deviation: float) -> Array:
    read = (depth > 0).astype(np.float32)
    total, weight = (cv2.GaussianBlur(image, (0, 0), deviation) for image in (depth, read))
    return read * total / np.maximum(weight, 1e-6)
