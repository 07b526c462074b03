"""What a rendering lacks of a real photograph: worn surfaces, marks, shadows and uneven light."""

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_learning.synthesis.appearance import draw_color, draw_pattern
from grasp_sim.d435 import INTRINSICS

_SHADOW_STEPS_PX = (2, 4, 8, 14, 24)  # at half size


def mark(rgb: Array, where: Array, wild: bool, rng: Generator) -> Array:
    """Stains and stripes, where a mask is true. A `wild` picture gets far more of them."""
    rows, columns = where.shape
    pattern = draw_pattern(rng, (rows // 2, columns // 2)) * rng.uniform(0, 1.3 if wild else 0.35)
    marked = cv2.add(rgb, cv2.resize(pattern, (columns, rows)), dtype=cv2.CV_8U)
    for _ in range(rng.integers(25 if wild else 6)):
        ends = rng.integers(0, columns, 2) + rng.integers(-200, 200, (rng.integers(2, 5), 2))
        color, line = [255 * part for part in draw_color(rng)], [ends.astype(np.int32)]
        if wild and rng.random() < 0.4:
            cv2.fillPoly(marked, line, color, cv2.LINE_AA)
        else:
            cv2.polylines(marked, line, False, color, int(rng.uniform(1, 5) ** 2), cv2.LINE_AA)
    return cv2.copyTo(marked, where.view(np.uint8), rgb.copy())


def light(rgb: Array, depth: Array, rng: Generator) -> Array:
    """Darkens the crevices, casts one lamp's shadows, and lets the light vary over the picture."""
    near = np.ascontiguousarray(depth[::2, ::2])
    size, pixel_m = near.shape[::-1], near * (2 / INTRINSICS.fx)
    sunk = (near - cv2.GaussianBlur(near, (0, 0), rng.uniform(1, 4))) / (6 * pixel_m)
    bearing, steepness = rng.uniform(0, 2 * np.pi), rng.uniform(1, 4)
    shadow = np.zeros_like(near)
    for step in _SHADOW_STEPS_PX:
        shift = np.column_stack([np.eye(2), step * np.array([np.cos(bearing), np.sin(bearing)])])
        caster = cv2.warpAffine(near, shift, size, borderMode=cv2.BORDER_REPLICATE)
        shadow[near - caster > steepness * step * pixel_m] = 1
    shadow = cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.6, 3))
    uneven = cv2.resize(rng.normal(1, 0.12, (3, 3)).astype(np.float32), size)
    gain = uneven * (1 - rng.uniform(0, 0.6) * shadow) * (1 - rng.uniform(0, 0.8) * sunk.clip(0, 1))
    gain = cv2.resize(gain.astype(np.float32), depth.shape[::-1])
    return cv2.multiply(rgb, cv2.merge([gain] * 3), dtype=cv2.CV_8U)
