"""The cascade that finds the four corners of a parcel's upper face."""

from collections.abc import Sequence

import cv2
import numpy as np

from grasp_core.pose import Array
from grasp_perception.learned.photo import Photo, moved
from grasp_perception.learned.weights import Network
from grasp_perception.parcels.boxes import ParcelBox

SIDE_PX = 64
# Where a crop has the corners that it is cut around: clockwise on screen, from the top left.
SQUARE_PX = (SIDE_PX - 1) / 2 + 23.0 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
UNIT_PX = 16.0  # of a network's output, which is the way from there to the true corners


def box_corners(edges: Array) -> Array:
    return edges[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def crop_around(corners: Array) -> Array:
    """The (2, 3) map that brings four corners nearest to the square's. It keeps parallels."""
    return np.linalg.lstsq(np.column_stack([corners, np.ones(4)]), SQUARE_PX, rcond=None)[0].T


def find_corners(
    stages: Sequence[Network], photo: Photo, boxes: Sequence[ParcelBox]
) -> list[Array]:
    """(4, 2) pixels of the photo, clockwise on screen, for each box."""
    outlines = [box_corners(box.edges) for box in boxes]
    for network in stages if boxes else ():
        outlines = _improve(network, photo, outlines)
    return outlines


def _improve(network: Network, photo: Photo, outlines: Sequence[Array]) -> list[Array]:
    """One stage: for each rough outline (4, 2), the corners that the network finds there."""
    matrices = [crop_around(outline) for outline in outlines]
    crops = [photo.cropped(matrix, SIDE_PX).tensor(network.design.channels) for matrix in matrices]
    found = SQUARE_PX + UNIT_PX * network.run(np.stack(crops)).reshape(-1, 4, 2)
    return [moved(it, cv2.invertAffineTransform(m)) for it, m in zip(found, matrices, strict=True)]
