"""Random crops of labelled pictures: turned, mirrored, scaled, shifted and recoloured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_learning.data.example import Box
from grasp_perception.learned.snapshot import Snapshot

_WITHOUT_DEPTH = 0.12  # of the pictures that have it, so that colour alone works too
_ANYWHERE = (0.03, 0.4)  # of the crops, for each that the picture holds and at most, seek no label
_LOG_SCALE = 0.12  # with depth, where size tells what the fingers can span
_LOG_SCALE_COLOR = 0.33
_LOG_STRETCH_COLOR = 0.15
_MAX_RIPPLE_M = 0.002
_MIN_SHOWN = 0.6  # of a box in its part of a mosaic


@dataclass(frozen=True)
class Crop:
    """A picture with its labels, in its own pixels."""

    snapshot: Snapshot
    grasps: Sequence[Rectangle]
    boxes: Sequence[Box]

    @property
    def nbytes(self) -> int:
        rgb, heights = self.snapshot.rgb, self.snapshot.heights
        return rgb.nbytes + (0 if heights is None else heights.nbytes)


def augment(
    whole: Crop, side: int, keep_depth: bool, rng: Generator, middle: Array | None = None
) -> Crop:
    """A square crop with one of the labels near `middle`, which is by default its own."""
    snapshot = whole.snapshot
    color_only = snapshot.heights is None
    labels = [*whole.grasps, *(box.rectangle for box in whole.boxes)]
    focus = rng.uniform((0, 0), snapshot.shape[::-1])
    anywhere = min(_ANYWHERE[0] * np.prod(snapshot.shape) / side**2, _ANYWHERE[1])
    if labels and rng.random() > anywhere:
        chosen = labels[rng.integers(len(labels))]
        focus = np.array([chosen.x, chosen.y])

    scale = np.exp(rng.uniform(-1, 1) * (_LOG_SCALE_COLOR if color_only else _LOG_SCALE))
    stretch = np.exp(rng.uniform(-1, 1) * _LOG_STRETCH_COLOR * color_only)
    sides = np.diag([scale * stretch * rng.choice([-1, 1]), scale / stretch])
    linear = _turn(rng) @ sides @ _turn(rng)
    place = (side / 2 if middle is None else middle) + rng.uniform(-side / 5, side / 5, 2)
    matrix = np.column_stack([linear, place - linear @ focus])

    def moved(rectangle: Rectangle) -> Rectangle:
        corners = rectangle.corners @ linear.T + matrix[:, 2]
        return replace(Rectangle.from_corners(corners), label=rectangle.label)

    warped = snapshot.warped(matrix, (side, side))
    heights = None
    if warped.heights is not None and (keep_depth or rng.random() > _WITHOUT_DEPTH):
        heights = _roughen(warped.heights * np.float32(scale), rng)
    boxes = [replace(box, rectangle=moved(box.rectangle)) for box in whole.boxes]
    return Crop(Snapshot(_recolor(warped.rgb, rng), heights), [*map(moved, whole.grasps)], boxes)


def isolate(crop: Crop, rng: Generator) -> Crop:
    """White outside one object's roughly found box, with that object's grasps alone."""
    middle = np.array(crop.snapshot.shape[::-1]) / 2
    near = sorted(crop.boxes, key=lambda box: np.hypot(*(middle - box.rectangle.corners.mean(0))))
    box = near[rng.integers(min(2, len(near)))]
    exact, (right, down, longer, wider, turn) = box.rectangle, rng.normal(0, 1, 5)
    rough = Rectangle(
        exact.x + 1.5 * right,
        exact.y + 1.5 * down,
        exact.width * np.exp(0.05 * longer),
        exact.height * np.exp(0.1 * wider),
        exact.angle + 0.04 * turn,
    )
    return Crop(crop.snapshot.isolated(rough), [crop.grasps[index] for index in box.grasps], ())


def mosaic(wholes: Sequence[Crop], side: int, keep_depth: bool, rng: Generator) -> Crop:
    """Crops of four pictures, which meet at a random point. It keeps their boxes."""
    x, y = rng.integers(side // 4, 3 * side // 4, 2).tolist()
    quarters = [(0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)]
    rgb, heights = np.zeros((side, side, 3), np.uint8), np.zeros((side, side), np.float32)
    with_depth, boxes = True, []
    for whole, (left, top, right, bottom) in zip(wholes, quarters, strict=True):
        part = Rectangle((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, 0)
        crop = augment(whole, side, keep_depth, rng, np.array([part.x, part.y]))
        window = np.s_[top:bottom, left:right]
        rgb[window] = crop.snapshot.rgb[window]
        if crop.snapshot.heights is None:
            with_depth = False
        else:
            heights[window] = crop.snapshot.heights[window]
        boxes += boxes_within(crop.boxes, part)
    return Crop(Snapshot(rgb, heights if with_depth else None), (), boxes)


def boxes_within(boxes: Sequence[Box], part: Rectangle) -> list[Box]:
    """The boxes that show in a part of a picture. One that is mostly cut off is difficult."""
    kept = []
    for box in boxes:
        area, jaccard = box.rectangle.width * box.rectangle.height, part.jaccard(box.rectangle)
        shown = jaccard / (1 + jaccard) * (area + part.width * part.height) / area
        if shown > 0:
            kept.append(replace(box, difficult=box.difficult or shown < _MIN_SHOWN))
    return kept


def _turn(rng: Generator) -> Array:
    return cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]


def _recolor(rgb: Array, rng: Generator) -> Array:
    """Hue, saturation, contrast, brightness and sharpness."""
    hue = np.eye(3)[rng.permutation(3)] if rng.random() < 0.5 else np.eye(3)
    saturation, contrast = rng.uniform(0.4, 1.3), np.exp(rng.uniform(-0.45, 0.3))
    mix = contrast * (saturation * hue + (1 - saturation) / 3) * rng.uniform(0.93, 1.07, (3, 1))
    level = float(rgb[::8, ::8].mean())
    offset = level * (rng.uniform(0.75, 1.08) - mix.sum(axis=1).mean())
    rgb = cv2.transform(rgb, np.column_stack([mix, np.full(3, offset)]))
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.0)) if rng.random() < 0.25 else rgb


def _roughen(heights: Array, rng: Generator) -> Array:
    """Real stereo depth has softer edges than the simulator's, and ripples."""
    if rng.random() < 0.3:
        heights = cv2.GaussianBlur(heights, (0, 0), rng.uniform(0.5, 1.8))
    ripple = rng.normal(0, _MAX_RIPPLE_M * rng.random() ** 2, (10, 10)).astype(np.float32)
    return heights + cv2.resize(ripple, heights.shape[::-1], interpolation=cv2.INTER_CUBIC)
