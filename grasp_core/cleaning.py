"""The flaws of stereo depth: flying pixels, noise on the table, and holes."""

import cv2
import numpy as np

from grasp_core.pose import Array

MIN_OBJECT_HEIGHT_M = 0.005  # anything lower cannot be told from the depth noise
_HOLE_REACH_PX = 3  # a missing reading this near to a good one is taken to be like its neighbours
_MIN_HOLE_HEIGHT_M = np.float32(0.01)  # a hole in a bare table may be thin metal
_METAL_REACH_PX = 7
_FLYING_SLOPE = np.tan(np.radians(80))
_MAX_NOISE_M = 0.015
_MIN_BUMP = 220  # a bump's pixels' heights, summed, in deviations of the noise


def flying_pixels(depth: Array, focal: float) -> Array:
    """Pixels on a ramp along the line of sight, with which stereo joins an edge to its backdrop."""
    steep = depth * np.float32(_FLYING_SLOPE / focal)
    flying = np.zeros(depth.shape, bool)
    for z, limit, found in ((depth, steep, flying), (depth.T, steep.T, flying.T)):
        nearer, further = np.minimum(z[:-2], z[2:]), np.maximum(z[:-2], z[2:])
        found[1:-1] |= (nearer > 0) & (
            np.minimum(z[1:-1] - nearer, further - z[1:-1]) > limit[1:-1]
        )
    return flying


def table_noise(heights: Array) -> float:
    """The depth noise's deviation, from readings just under the table, which can only be noise."""
    under = heights[(heights < 0) & (heights > -_MAX_NOISE_M)]
    return float(-np.median(under) / 0.6745) if under.size else 0.0


def _without_noise(heights: Array, noise: float) -> Array:
    """Flattens bumps that are both too small and too low to be more than noise on the table."""
    raised = heights > min(max(1.5 * noise, 0.003), MIN_OBJECT_HEIGHT_M)
    bulky = heavy_blobs(raised, heights, _MIN_BUMP * noise, 4)
    return heights * (bulky | (heights > MIN_OBJECT_HEIGHT_M + 3 * noise))


def heavy_blobs(mask: Array, weights: Array, least: float, connectivity: int) -> Array:
    """The connected parts of a mask whose weights sum to that much."""
    labels: Array = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)[1][mask]
    heavy = np.zeros_like(mask)
    heavy[mask] = (np.bincount(labels, weights[mask]) >= least).take(labels)
    return heavy


def nearest_readings(image: Array, valid: Array) -> tuple[Array, Array]:
    """The image with each hole's nearest valid pixel in it, and how many pixels off that is."""
    filled, holes = image.copy(), ~valid
    distance, nearest = cv2.distanceTransformWithLabels(
        holes.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    filled[holes] = image[valid].take(np.asarray(nearest, np.int32)[holes] - 1)
    return filled, distance


def fill_holes(
    heights: Array, valid: Array, top: float, noise: float
) -> tuple[Array, Array, Array]:
    """Each pixel's likely height, the highest that it may be, and whether nothing is known."""
    if not valid.any():
        return np.zeros_like(heights), np.full_like(heights, top), ~valid
    filled, distance = nearest_readings(heights, valid)
    holes, unknown = ~valid, distance > _HOLE_REACH_PX
    likely = _without_noise(cv2.medianBlur(filled, 3), noise)
    window = np.ones((2 * _HOLE_REACH_PX + 1,) * 2, np.uint8)
    highest = np.where(valid, likely, np.maximum(cv2.dilate(likely, window), _MIN_HOLE_HEIGHT_M))
    # A hole that is more than an edge may be metal, which runs on from a reading further off.
    broad = cv2.morphologyEx(holes.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    further = cv2.dilate(likely, np.ones((2 * _METAL_REACH_PX + 1,) * 2, np.uint8))
    np.maximum(highest, further, out=highest, where=broad.view(bool))
    # The median wipes out a thin rim or wire, which a finger could still land on.
    thin = valid & (heights > likely + MIN_OBJECT_HEIGHT_M + 5 * noise)
    highest[thin] = heights[thin]
    highest[unknown] = np.maximum(highest[unknown], top)
    likely[distance > 2 * _HOLE_REACH_PX] = 0
    return likely, highest, unknown
