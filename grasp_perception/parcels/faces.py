"""A parcel's upper face in space, from its corners and the depth between them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from grasp_core.frame import Frame, depth_noise
from grasp_core.pose import Array

_TICKS = np.linspace(0.1, 0.9, 24)
_GRID = np.stack(np.meshgrid(_TICKS, _TICKS), axis=-1).reshape(-1, 1, 2)
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_MIN_READINGS = 60
_TRIPLES = np.random.default_rng(0).random((40, 3))
_REFITS = 3
_FLATNESS_M = 0.002


@dataclass(frozen=True)
class Face:
    """In the optical frame."""

    corners: Array  # (4, 3)
    normal: Array  # towards the camera
    flat: float  # the share of the readings within the corners that lie on its plane
    bulge: float  # how far its middle stands out from its edges, the more curved way
    unseen: float  # the share of its inside that has no reading

    def inside(self, points: Array) -> Array:
        """How far each of the points (n, 3) on its plane is within its nearest edge."""
        return (self._inwards @ points.T - (self.corners * self._inwards).sum(1)[:, None]).min(0)

    @cached_property
    def _inwards(self) -> Array:
        """(4, 3): the direction from each edge into the face."""
        inwards = np.cross(self.normal, np.roll(self.corners, -1, axis=0) - self.corners)
        inwards /= np.linalg.norm(inwards, axis=1, keepdims=True)
        return inwards * np.sign(inwards[0] @ (self.middle - self.corners[0]))

    @cached_property
    def middle(self) -> Array:
        """Where the diagonals cross."""
        a, b, c, d = self.corners
        along = np.linalg.lstsq(np.column_stack([c - a, b - d]), b - a, rcond=None)[0][0]
        return a + along * (c - a)

    @property
    def width(self) -> float:
        return float(np.linalg.norm(np.roll(self.corners, 1, axis=0) - self.corners, axis=1).min())

    @property
    def area(self) -> float:
        a, b, c, d = self.corners
        return float(np.linalg.norm(np.cross(c - a, d - b))) / 2

    @cached_property
    def tolerance(self) -> float:
        return tolerance_at(self.corners[:, 2].mean())


def tolerance_at(depth: float) -> float:
    """How far from a flat face its readings may lie."""
    return _FLATNESS_M + 2 * float(depth_noise(depth))


def pixels_within(corners: Array) -> Array:
    """(n, 2), evenly over a face but for its rim."""
    matrix = cv2.getPerspectiveTransform(_UNIT_SQUARE, corners.astype(np.float32))
    return cv2.perspectiveTransform(_GRID, matrix)[:, 0]


def fit_face(corners: Array, frame: Frame) -> Face | None:
    """From four pixels in order. None if they are no convex outline, or have too little depth.

    RANSAC finds the plane, so that whatever lies on the face does not tip it.
    """
    outline = corners.astype(np.float32)
    if not cv2.isContourConvex(outline) or cv2.contourArea(outline) < _MIN_READINGS:
        return None
    pixels = pixels_within(outline)
    depths = frame.depth_at(pixels)
    seen = depths > 0
    rays, depths = frame.intrinsics.rays(pixels[seen]), depths[seen]
    if len(depths) < _MIN_READINGS:
        return None
    # On a plane, the inverse of the depth is linear in the ray, and the noise is in that alone.
    typical = float(np.median(depths))
    inverse, slack = 1 / depths, tolerance_at(typical) / typical**2
    triples = (_TRIPLES * len(depths)).astype(int)
    planes = (np.linalg.pinv(rays[triples]) @ inverse[triples, None])[..., 0]
    plane = planes[np.minimum((planes @ rays.T - inverse) ** 2, slack**2).sum(axis=1).argmin()]
    for _ in range(_REFITS):
        on = np.abs(rays @ plane - inverse) < slack
        plane = np.linalg.lstsq(rays[on], inverse[on], rcond=None)[0]
    ends = frame.intrinsics.rays(corners)
    if (ends @ plane).min() <= 0:
        return None
    rises = (inverse - rays @ plane) * typical**2
    own = np.abs(rises) < 2 * slack * typical**2  # not what lies on the face, or beside it
    across = 2 * _GRID[seen, 0][own] - 1
    terms = np.column_stack([-(across**2), across, np.ones(len(across))])
    bulge = float(np.linalg.lstsq(terms, rises[own], rcond=None)[0][:2].max())
    normal, unseen = -plane / np.linalg.norm(plane), 1 - len(depths) / len(_GRID)
    return Face(ends / (ends @ plane)[:, None], normal, float(on.mean()), bulge, unseen)
