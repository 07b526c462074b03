"""Grasps drawn on the image that they came from."""

from collections.abc import Sequence

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.grasp import Grasp
from grasp_core.gripper import Pad
from grasp_core.pose import Array
from grasp_core.workpiece import ObjectPose

SHOWN = 5
_SUBPIXEL_BITS = 3
_EDGES = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])


def score_color(score: float) -> tuple[float, float, float]:
    """RGB in [0, 1]: red at 0, yellow at 0.5, green at 1."""
    return min(1.0, 2 - 2 * score), min(1.0, 2 * score), 0.0


def draw_grasps(
    frame: Frame, grasps: Sequence[Grasp], pad: Pad, objects: Sequence[ObjectPose] = ()
) -> Array:
    """The RGB image with the first five camera-frame grasps on it. The first is drawn boldest."""
    picture = frame.rgb.copy()
    for found in objects:
        corners = frame.intrinsics.project(found.pose.apply(found.workpiece.keypoints))
        edges = list(np.rint(corners[_EDGES] * 2**_SUBPIXEL_BITS).astype(np.int32))
        cv2.polylines(picture, edges, False, (0, 200, 255), 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    for rank, grasp in reversed(list(enumerate(grasps[:SHOWN], start=1))):
        x, y = grasp.opening / 2, pad.width / 2
        ends: list[tuple[float, ...]] = [
            (-x, 0, 0),
            (x, 0, 0),
            (-x, -y, 0),
            (-x, y, 0),
            (x, -y, 0),
            (x, y, 0),
        ]
        if not grasp.opening:  # a suction cup: a star across its lip
            ends = [
                (y * np.cos(a), y * np.sin(a), 0) for a in np.radians([0, 180, 60, 240, 120, 300])
            ]
        pixels = frame.intrinsics.project(grasp.pose.apply(ends))
        lines = list(np.rint(pixels * 2**_SUBPIXEL_BITS).astype(np.int32).reshape(3, 2, 2))
        color = tuple(255 * part for part in score_color(grasp.score))
        corner = (int(pixels[:, 0].max()) + 4, int(pixels[:, 1].min()))
        bold = 3 if rank == 1 else 1
        for ink, extra in (((0, 0, 0), 2), (color, 0)):
            cv2.polylines(picture, lines, False, ink, bold + extra, cv2.LINE_AA, _SUBPIXEL_BITS)
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(picture, str(rank), corner, font, 0.45, ink, 1 + extra, cv2.LINE_AA)
    return picture
