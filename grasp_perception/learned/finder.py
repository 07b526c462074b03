"""Rectangles in a plain picture, with depth or without."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from grasp_core.errors import UnknownNameError
from grasp_core.pose import Array
from grasp_core.rectangle import MAX_TURN_RAD, MIN_JACCARD, Rectangle, suppress
from grasp_perception.learned.decoding import decode_boxes, maps_of
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.learned.weights import Network, load_networks

# Each planar detector's networks. The last one gives the grasps.
NETWORKS = {"ppm": ("ppm",), "centernet": ("centernet",), "roi": ("roi_boxes", "roi_grasps")}
VIEWS = 8

_RECTANGLES_PER_VIEW = 8


def networks_of(detector: str, weights: str | Path | None = None) -> list[Network]:
    if (name := detector.strip().lower()) not in NETWORKS:
        raise UnknownNameError("detector of rectangles", detector, NETWORKS)
    return load_networks(NETWORKS[name], weights)


def find_rectangles(network: Network, snapshot: Snapshot, views: int = VIEWS) -> list[Rectangle]:
    """Best first, in the picture's own pixels.

    The network sees up to eight quarter turns and mirror images. A rectangle's score is how
    well, and how surely, they agree with it.
    """
    small, matrix = snapshot.reduced()
    seen = []
    for view in range(views):
        turn, shape = _turned(small.shape, view)
        found = maps_of(network, small.warped(turn, shape)).rectangles(_RECTANGLES_PER_VIEW)
        seen.append([rectangle.moved(cv2.invertAffineTransform(turn)) for rectangle in found])
    agreed = [
        replace(rectangle, score=sum(_support(rectangle, other) for other in seen) / views)
        for found in seen
        for rectangle in found
    ]
    return [it.moved(cv2.invertAffineTransform(matrix)) for it in suppress(agreed, MIN_JACCARD)]


def find_boxes(network: Network, snapshot: Snapshot, min_score: float) -> list[Rectangle]:
    """The objects of the network's classes: best first, in the picture's own pixels."""
    small, matrix = snapshot.reduced()
    found = decode_boxes(network(small), network.design.classes, min_score)
    return [box.moved(cv2.invertAffineTransform(matrix)).long_edge_first() for box in found]


def _turned(shape: tuple[int, int], view: int) -> tuple[Array, tuple[int, int]]:
    """The (2, 3) map of one of the eight views, and that view's shape."""
    linear = np.linalg.matrix_power([[0, -1], [1, 0]], view % 4) @ np.diag([1 - view // 4 * 2, 1])
    far = linear @ (shape[1] - 1, shape[0] - 1)
    columns, rows = (np.abs(far) + 1).tolist()
    return np.column_stack([linear, np.maximum(-far, 0)]).astype(float), (rows, columns)


def _support(rectangle: Rectangle, others: list[Rectangle]) -> float:
    alike = (other for other in others if rectangle.turn_to(other) < MAX_TURN_RAD)
    return max((other.score * rectangle.jaccard(other) for other in alike), default=0.0)
