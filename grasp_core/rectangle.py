"""A rotated rectangle in an image: a planar grasp, or the box around an object."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from grasp_core.pose import Array

MAX_TURN_RAD = math.radians(30)
MIN_JACCARD = 0.25

_SIGNS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


@dataclass(frozen=True)
class Rectangle:
    """In pixels. A grasp's fingers close along its width, which is its opening."""

    x: float
    y: float
    width: float
    height: float
    angle: float  # of the width, in radians from +x towards +y: clockwise on screen
    score: float = 1.0
    label: str = ""

    @classmethod
    def from_corners(cls, corners: ArrayLike) -> Rectangle:
        """From (4, 2) corners in order, either way round. The first edge is the width."""
        a, b, c, d = np.asarray(corners, dtype=float)
        along, across = (b - a + c - d) / 2, (c - b + d - a) / 2
        x, y = ((a + b + c + d) / 4).tolist()
        angle = math.atan2(along[1], along[0]) % math.pi
        return cls(x, y, math.hypot(*along), math.hypot(*across), angle)

    @property
    def corners(self) -> Array:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        half = np.array(_SIGNS) * (self.width / 2, self.height / 2)
        return half @ np.array([(cos, sin), (-sin, cos)]) + (self.x, self.y)

    def moved(self, similarity: Array) -> Rectangle:
        """Under a (2, 3) map that shifts, turns, mirrors and scales evenly."""
        (a, b, u), (c, d, v) = similarity.tolist()
        cos, sin, scale = math.cos(self.angle), math.sin(self.angle), math.hypot(a, c)
        x, y = a * self.x + b * self.y + u, c * self.x + d * self.y + v
        angle = math.atan2(c * cos + d * sin, a * cos + b * sin) % math.pi
        return Rectangle(
            x, y, self.width * scale, self.height * scale, angle, self.score, self.label
        )

    def long_edge_first(self) -> Rectangle:
        """The same box, no higher than wide, with its angle in [-pi/2, pi/2)."""
        quarter = math.pi / 2
        angle = self.angle + (quarter if self.height > self.width else 0)
        short, long = sorted((self.width, self.height))
        return replace(self, width=long, height=short, angle=(angle + quarter) % math.pi - quarter)

    def grown(self, margin: float) -> Rectangle:
        return replace(self, width=self.width + 2 * margin, height=self.height + 2 * margin)

    def upright(self) -> Rectangle:
        """The smallest box around this one whose sides follow the image's."""
        width, height = np.ptp(self.corners, axis=0).tolist()
        return replace(self, width=width, height=height, angle=0.0)

    def turn_to(self, other: Rectangle) -> float:
        """The angle between the two widths, from 0 to pi/2."""
        return abs((self.angle - other.angle + math.pi / 2) % math.pi - math.pi / 2)

    def jaccard(self, other: Rectangle) -> float:
        """Intersection over union."""
        x, y = other.x - self.x, other.y - self.y
        reach = math.hypot(self.width, self.height) + math.hypot(other.width, other.height)
        areas = self.width * self.height, other.width * other.height
        if 2 * math.hypot(x, y) >= reach or min(areas) <= 0:
            return 0.0
        # OpenCV's intersection goes wrong where two edges are in line, as labels' often are.
        # In the complex plane, around this one: cut at its right edge, and turn, four times.
        back = cmath.rect(1, -self.angle)
        centre, turn = complex(x, y) * back, cmath.rect(0.5, other.angle - self.angle)
        outline = [centre + turn * complex(u * other.width, v * other.height) for u, v in _SIGNS]
        for edge in (self.width / 2, self.height / 2) * 2:
            outline = [point * 1j for point in _cut(outline, edge)]
        shared = abs(sum((a.conjugate() * b).imag for a, b in _sides(outline))) / 2
        return shared / (sum(areas) - shared)

    def matches(
        self, other: Rectangle, max_turn: float = MAX_TURN_RAD, min_jaccard: float = MIN_JACCARD
    ) -> bool:
        """The rectangle metric of the Cornell data set."""
        return self.turn_to(other) < max_turn and self.jaccard(other) > min_jaccard

    def mask(self, shape: tuple[int, ...]) -> Array:
        """(rows, columns) bool: the pixels inside."""
        inside = np.zeros(shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, np.rint(self.corners * 8).astype(np.int32), (1,), shift=3)
        return inside.view(bool)


def suppress(rectangles: Iterable[Rectangle], max_jaccard: float) -> list[Rectangle]:
    """Best first, without those that overlap a better one by more than `max_jaccard`."""
    kept: list[Rectangle] = []
    for rectangle in sorted(rectangles, key=lambda each: -each.score):
        if all(rectangle.jaccard(better) <= max_jaccard for better in kept):
            kept.append(rectangle)
    return kept


def _sides(outline: list[complex]) -> Iterable[tuple[complex, complex]]:
    return zip(outline, outline[1:] + outline[:1], strict=True)


def _cut(outline: list[complex], edge: float) -> list[complex]:
    """The part of a polygon that is left of `edge`."""
    kept = []
    for a, b in _sides(outline):
        if a.real <= edge:
            kept.append(a)
        if (a.real <= edge) != (b.real <= edge):
            kept.append(a + (b - a) * (edge - a.real) / (b.real - a.real))
    return kept
