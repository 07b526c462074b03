"""Between `roi`'s stages: a crop around each box, which is white outside that box."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from grasp_core.errors import UnknownNameError
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.learned.decoding import maps_of
from grasp_perception.learned.sheet import Placed
from grasp_perception.learned.snapshot import Snapshot, shift
from grasp_perception.learned.weights import Network

MIN_BOX_SCORE = 0.4
MAX_BOXES = 30

_SIDE_PX = {"compact": 128, "paper": 300}
_RECTANGLES_PER_BOX = 30


def class_named(target: str, first_stage: Network) -> str:
    if (name := "_".join(target.lower().split())) not in first_stage.design.classes:
        raise UnknownNameError("target", target, first_stage.design.classes)
    return name


def grasps_in_boxes(
    network: Network, snapshot: Snapshot, boxes: Sequence[Rectangle], where: Array
) -> tuple[list[Rectangle], list[Placed]]:
    """Best first, each with its box's class, and each box's maps. `where` is a uint8 mask.

    The crops are not turned, so their pixels map straight back.
    """
    side, rectangles, placed = _SIDE_PX[network.design.size], [], list[Placed]()
    for box in boxes[:MAX_BOXES]:
        size = np.maximum(np.ptp(box.corners, axis=0).astype(int), side)
        x, y = np.rint(np.array([box.x, box.y]) - size / 2).astype(int).tolist()
        inward, shape = shift(-x, -y), (int(size[1]), int(size[0]))
        maps = maps_of(network, snapshot.warped(inward, shape).isolated(box.moved(inward)))
        inside = cv2.warpAffine(where, inward, shape[::-1]) * box.moved(inward).mask(shape)
        found = maps.rectangles(_RECTANGLES_PER_BOX, inside)
        rectangles += [replace(it.moved(shift(x, y)), label=box.label) for it in found]
        placed.append((maps, (x, y)))
    return sorted(rectangles, key=lambda rectangle: -rectangle.score), placed
