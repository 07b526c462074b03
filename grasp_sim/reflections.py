"""Polished metal, which has no look of its own but mirrors the room."""

import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_sim.d435 import INTRINSICS

_PATCHES = 14  # the room's lamps, windows and dark corners


def mirror_room(rgb: Array, depth: Array, polished: Array, tints: Array, rng: Generator) -> Array:
    """The picture with a random room mirrored in the `polished` pixels, whose `tints` are (n, 3).

    Rays that go on away from the camera meet the table.
    """
    rows, columns = np.nonzero(polished)
    rays = INTRINSICS.rays(np.column_stack([columns, rows]))
    normals = _normals(depth, rows, columns, rays)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    mirrored = rays - 2 * (rays * normals).sum(axis=1, keepdims=True) * normals

    directions = rng.normal(size=(3, _PATCHES))
    directions /= np.linalg.norm(directions, axis=0)
    edges, softness = rng.uniform(0.6, 0.98, _PATCHES), np.exp(rng.uniform(-4, -1.5))
    inside = (1 + np.tanh((mirrored @ directions - edges) / softness)) / 2
    lights = rng.normal(0, 0.7, (_PATCHES, 1)) + rng.normal(0, 0.07, (_PATCHES, 3))
    room = rng.uniform(110, 200) * np.exp(inside @ lights)
    table = np.median(rgb[::16, ::16], axis=(0, 1)) * rng.uniform(0.4, 0.9)
    down = (1 + np.tanh((mirrored[:, 2:] - 0.1) / softness)) / 2
    gloss, result = rng.uniform(0.5, 0.95), rgb.copy()
    shine = tints * (room + down * (table - room))
    result[polished] = (gloss * shine + (1 - gloss) * rgb[polished]).clip(0, 255)
    return result


def _normals(depth: Array, rows: Array, columns: Array, rays: Array) -> Array:
    """Each slope is taken to the nearer neighbour in depth, so that none crosses an outline."""
    padded, here = np.pad(depth, 1, mode="edge"), depth[rows, columns]
    slopes = []
    for down, right in ((0, 1), (1, 0)):
        ahead = padded[rows + 1 + down, columns + 1 + right] - here
        behind = here - padded[rows + 1 - down, columns + 1 - right]
        slopes.append(np.where(np.abs(ahead) < np.abs(behind), ahead, behind) * INTRINSICS.fx)
    normals = np.column_stack([*slopes, -here - slopes[0] * rays[:, 0] - slopes[1] * rays[:, 1]])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)
