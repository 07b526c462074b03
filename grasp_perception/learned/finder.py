"""Rectangles in a plain picture of any size, with depth or without."""

from pathlib import Path

import cv2
import numpy as np

from grasp_core.errors import UnknownNameError
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.learned import voting
from grasp_perception.learned.decoding import decode_boxes, maps_of
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.learned.weights import NETWORKS, Network, load_networks

_PLANAR = ("ppm", "centernet", "roi")
_BOX_VIEWS = 4
_GRASPS_PER_VIEW = 20
_EDGE_PX = 40  # a grasp is trusted less within this of the edge, which may cut its object off


def networks_of(detector: str, weights: str | Path | None = None) -> list[Network]:
    """The last one gives the grasps."""
    if (name := detector.strip().lower()) not in _PLANAR:
        raise UnknownNameError("detector of rectangles", detector, _PLANAR)
    return load_networks(NETWORKS[name], weights)


def find_grasps(
    network: Network, snapshot: Snapshot, views: int = voting.MAX_VIEWS
) -> list[Rectangle]:
    """Best first, in the picture's own pixels."""

    def find(view: Snapshot) -> list[Rectangle]:
        return maps_of(network, view).rectangles(_GRASPS_PER_VIEW, _away_from_edges(view.shape))

    small, matrix = snapshot.reduced()
    found = voting.agreed_grasps(voting.collect(find, small, views))
    return [grasp.moved(cv2.invertAffineTransform(matrix)) for grasp in found]


def find_boxes(network: Network, snapshot: Snapshot, lowest_vote: float) -> list[Rectangle]:
    """The objects of the network's classes: best first, in the picture's own pixels."""

    def find(view: Snapshot) -> list[Rectangle]:
        return decode_boxes(network(view), network.design.classes, lowest_vote)

    small, matrix = snapshot.reduced()
    found = voting.agreed_boxes(voting.collect(find, small, _BOX_VIEWS))
    return [box.moved(cv2.invertAffineTransform(matrix)).long_edge_first() for box in found]


def _away_from_edges(shape: tuple[int, int]) -> Array:
    """1 in the picture's middle, falling to 0 at its edges."""
    rows, columns = (np.minimum(np.arange(side), np.arange(side)[::-1]) for side in shape)
    return (np.minimum.outer(rows, columns) / _EDGE_PX).clip(max=1)
