"""Parcels' upright boxes, from the rows that the first network gives."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from grasp_core.pose import Array
from grasp_perception.learned.photo import Photo
from grasp_perception.learned.weights import Network

MIN_CONFIDENCE = 0.6

_STRIDE_PX = {"compact": 16, "paper": 32}
_MAX_OVERLAP = 0.5
_ALIKE = 0.65  # boxes that overlap the best by this much are averaged with it
_MAX_BOXES = 100


@dataclass(frozen=True)
class ParcelBox:
    edges: Array  # left, top, right, bottom
    confidence: float
    complete: float  # the share of its upper face that shows


def find_boxes(network: Network, photo: Photo, min_confidence: float) -> list[ParcelBox]:
    """Most confident first. A row is x, y, width, height, and two logits."""
    rows = network.run(photo.tensor(network.design.channels, _STRIDE_PX[network.design.size])[None])
    rows = rows[0][expit(rows[0][:, 4]) >= min_confidence].astype(float)
    edges = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
    confidence, complete = expit(rows[:, 4:].T)
    shapes = np.hstack([edges[:, :2], rows[:, 2:4]])
    kept = cv2.dnn.NMSBoxes(shapes.tolist(), confidence.tolist(), 0, _MAX_OVERLAP)
    best = np.array(kept, int)[:_MAX_BOXES]
    shares = (overlaps(edges[best], edges) > _ALIKE) * confidence**2
    shares /= shares.sum(axis=1, keepdims=True)
    means = shares @ edges, confidence[best].tolist(), (shares @ complete).tolist()
    return [ParcelBox(*each) for each in zip(*means, strict=True)]


def overlaps(some: Array, others: Array) -> Array:
    """(n, m): intersection over union, of boxes given by their edges."""
    low, high = (
        np.maximum(some[:, None, :2], others[:, :2]),
        np.minimum(some[:, None, 2:], others[:, 2:]),
    )
    shared = (high - low).clip(min=0).prod(axis=2)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (some, others)]
    return shared / (areas[0][:, None] + areas[1] - shared)
