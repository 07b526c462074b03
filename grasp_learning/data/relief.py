"""Heights above the support, from a depth image whose camera is unknown."""

import cv2
import numpy as np
from numpy.polynomial.polynomial import polyvander, polyvander2d

from grasp_core.cleaning import nearest_readings
from grasp_core.errors import InputError
from grasp_core.pose import Array

_SAMPLES_A_SIDE = 40
_LEVEL_M = 0.0001  # depths this close together are one level
_LEVEL_SHARE = 0.4
_MIDDLE = 0.5  # of each side: where the support is looked for first
_ON_SUPPORT_M = 0.005
_SETTLING_ROUNDS = 6
_STIFF_DEGREE = 2
_SPREADING_ROUNDS = 6
_DEGREE = 4


def heights_from_depth(depth: Array) -> Array:
    """(rows, columns) float32 metres, from depths in metres in which 0 or NaN is a hole.

    The support is the smooth surface that fills most of the image's middle.
    """
    if not (known := np.isfinite(depth) & (depth > 0)).any():
        raise InputError("The depth image has no readings. Record it again, or remove it.")
    depth, _ = nearest_readings(depth.astype(np.float32), known)
    return _support(depth) - depth


def _support(depth: Array) -> Array:
    """The depth that each pixel would have with no objects."""
    step = max(1, min(depth.shape) // _SAMPLES_A_SIDE)
    samples = depth[::step, ::step].ravel()
    # A level table needs no fit, however much of its middle is covered.
    far = np.quantile(samples, 0.75, method="nearest")
    if np.mean(np.abs(samples - far) < _LEVEL_M) >= _LEVEL_SHARE:
        return np.full_like(depth, far)
    return _fitted(samples, depth.shape, step)


def _fitted(samples: Array, shape: tuple[int, ...], step: int) -> Array:
    """Fits inverse depth: on a plane it is linear in the pixel, and an inverse range nearly so."""
    down, across = (np.linspace(-1, 1, size) for size in shape)
    y, x = (grid.ravel() for grid in np.meshgrid(down[::step], across[::step], indexing="ij"))
    terms = polyvander2d(y, x, (_DEGREE, _DEGREE))
    degrees = np.add.outer(range(_DEGREE + 1), range(_DEGREE + 1)).ravel()

    def fit(chosen: Array, degree: int) -> tuple[Array, Array]:
        """The weights of the terms, and by how many metres they miss each sample."""
        used = terms[chosen] * (degrees <= degree)
        weights = np.linalg.lstsq(used, 1 / samples[chosen], rcond=None)[0]
        return weights, np.abs(terms @ weights * samples - 1) * samples

    reach = np.maximum(abs(x), abs(y))
    middle = reach <= max(_MIDDLE, reach.min())

    def settle(chosen: Array) -> Array:
        """The misses of a stiff surface, which is fitted again to the middle's better half."""
        for _ in range(_SETTLING_ROUNDS):
            _, misses = fit(chosen, _STIFF_DEGREE)
            chosen = middle & (misses <= np.median(misses[middle]))
        return misses

    # A fit that starts on an object may stay there, so each start leaves out another part.
    parts = (middle, reach > 0.7 * _MIDDLE, x < 0, x > 0, y < 0, y > 0)
    misses = min((settle(middle & part) for part in parts), key=lambda m: np.median(m[middle]))
    tolerance = max(_ON_SUPPORT_M, 3 * np.median(misses[middle]))
    for _ in range(_SPREADING_ROUNDS):
        # Far out, the surface may cut through a floor or a wall, which must not pull at it.
        close = (misses <= tolerance).reshape(len(down[::step]), -1)
        patches = cv2.connectedComponents(close.view(np.uint8))[1].ravel()
        weights, misses = fit(np.isin(patches, patches[middle & close.ravel()]), _DEGREE)
    inverse = polyvander(down, _DEGREE) @ weights.reshape(_DEGREE + 1, -1)
    inverse = inverse @ polyvander(across, _DEGREE).T
    return (1 / inverse.clip(0.5 / samples.max())).astype(np.float32)  # even past a horizon
