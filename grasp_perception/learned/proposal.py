"""What every planar detector does with its network's maps."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from grasp_core.grasp import Detection
from grasp_core.pose import Array
from grasp_perception.learned.decoding import maps_of
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.sheet import Reading, draw_sheet
from grasp_perception.learned.weights import Network

_RECTANGLES = 200
_NEAR_TARGET_PX = 5  # the width of the band around a target's edge


def on_whole_view(network: Network, overhead: Overhead, fitter: Fitter) -> Detection:
    maps = maps_of(network, overhead.snapshot)
    rectangles = maps.rectangles(_RECTANGLES, near_targets(overhead))
    return propose(Reading(rectangles, [(maps, (0, 0))]), overhead, fitter)


def near_targets(overhead: Overhead) -> Array:
    """1 in the pixels where a grasp's centre may be, else 0."""
    targets = overhead.from_grid(overhead.view.targets.view(np.uint8))
    return cv2.dilate(targets, np.ones((_NEAR_TARGET_PX,) * 2, np.uint8))


def propose(reading: Reading, overhead: Overhead, fitter: Fitter) -> Detection:
    on_table = [rectangle.moved(overhead.table_from_pixels) for rectangle in reading.rectangles]
    drawing = partial(draw_sheet, overhead.snapshot.rgb, reading)
    return replace(fitter.fit(on_table, overhead.view.heights), draw_maps=drawing)
