"""A picture of what a network saw and what it made of that, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.picture import SHOWN, score_color
from grasp_core.pose import Array
from grasp_core.rectangle import MIN_JACCARD, Rectangle, suppress
from grasp_perception.learned.maps import Maps
from grasp_perception.learned.snapshot import Snapshot, shift

Placed = tuple[Maps, tuple[int, int]]  # with the x and y of their first pixel in the picture

_WIDEST_PX = 60  # the end of the opening's colour scale
_ZOOM = 2


@dataclass(frozen=True)
class Reading:
    """What the networks made of one picture, in its pixels."""

    rectangles: Sequence[Rectangle]  # best first
    maps: Sequence[Placed]
    boxes: Sequence[Rectangle] = ()
    reason: str = ""  # why there is no rectangle


def draw_sheet(snapshot: Snapshot, reading: Reading) -> Array:
    """Four panels: the best rectangles and the boxes, then confidence, angle and opening."""
    confidence, angle, opening = _merged(reading.maps, snapshot.shape)
    shade = np.sqrt(confidence / max(confidence.max(), 1e-6))[..., None]
    panels = {
        "grasps": snapshot.rgb,
        "confidence": _colored(confidence, cv2.COLORMAP_INFERNO),
        "angle": _colored(angle / np.pi, cv2.COLORMAP_HSV) * shade,
        "opening": _colored(opening / _WIDEST_PX, cv2.COLORMAP_VIRIDIS) * shade,
    }
    shown = [cv2.resize(it.astype(np.uint8), None, fx=_ZOOM, fy=_ZOOM) for it in panels.values()]
    zoom = _ZOOM * shift(0.25, 0.25)
    grasps = suppress(reading.rectangles, MIN_JACCARD)
    draw_rectangles(
        shown[0], *([it.moved(zoom) for it in each] for each in (grasps, reading.boxes))
    )
    for panel, title in zip(shown, panels, strict=True):
        _write(panel, title, (6, 16))
    return np.vstack([np.hstack(shown[:2]), np.hstack(shown[2:])])


def draw_rectangles(rgb: Array, grasps: Sequence[Rectangle], boxes: Sequence[Rectangle]) -> None:
    """Onto `rgb`: the first five grasps with their pads in bold, and every box with its class."""
    for box in boxes:
        corners = np.rint(box.corners).astype(np.int32)
        cv2.polylines(rgb, [corners], True, (40, 120, 255), 1, cv2.LINE_AA)
        _write(rgb, f"{box.label} {box.score:.2f}", corners[corners[:, 1].argmin()].tolist())
    for grasp in reversed(grasps[:SHOWN]):
        corners = np.rint(grasp.corners).astype(np.int32)
        ink = tuple(255 * part for part in score_color(grasp.score))
        cv2.polylines(rgb, [corners], True, ink, 1, cv2.LINE_AA)
        cv2.polylines(rgb, [corners[[1, 2]], corners[[3, 0]]], False, ink, 2, cv2.LINE_AA)


def _merged(placed: Sequence[Placed], shape: tuple[int, ...]) -> Array:
    """(3, rows, columns): confidence, angle and opening, from the surest maps at each pixel."""
    merged = np.zeros((*shape, 3), np.float32)
    for maps, (x, y) in placed:
        rows, columns = np.indices(maps.confidence.shape).reshape(2, -1)
        _, _, width, _, angle, score = maps.at(rows, columns)
        dense = np.stack([score, angle, width], axis=1).reshape(*maps.confidence.shape, 3)
        dense = dense.astype(np.float32).repeat(maps.stride, axis=0).repeat(maps.stride, axis=1)
        dense = cv2.warpAffine(dense, shift(x, y), shape[::-1])
        merged = np.where(dense[..., :1] > merged[..., :1], dense, merged)
    return merged.transpose(2, 0, 1)


def _colored(share: Array, colormap: int) -> Array:
    return cv2.applyColorMap((255 * share.clip(0, 1)).astype(np.uint8), colormap)[..., ::-1]


def _write(rgb: Array, text: str, corner: Sequence[int]) -> None:
    (x, y), font = corner, (cv2.FONT_HERSHEY_SIMPLEX, 0.4)
    (width, height), below = cv2.getTextSize(text, *font, 1)
    cv2.rectangle(rgb, (x, y - height), (x + width, y + below), (0, 0, 0), cv2.FILLED)
    cv2.putText(rgb, text, corner, *font, (255, 255, 255), 1, cv2.LINE_AA)
