"""From an image of heights to grids over the table, one level plane at a time.

A point is in or behind what the camera saw when the pixel that it projects to shows something at
least as high. Each level plane projects by a homography, so sweeping the levels upwards finds
surfaces and their shadows alike, from any viewpoint and without gaps.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.pose import Array

LEVEL_M = 0.005

_MAX_LEVELS = 40

Window = tuple[slice, slice]


@dataclass(frozen=True)
class LevelSweep:
    image_from_table: Array  # (3, 4)
    origin: Array
    cell: float
    shape: tuple[int, int]  # of the grids
    top: float  # the last level stands for everything above it too

    def on_table(self, mask: Array, outside: bool) -> Array:
        """The cells whose place on the table top is under a true pixel."""
        whole = slice(0, self.shape[0]), slice(0, self.shape[1])
        return self._warp(mask.view(np.uint8), 0, whole, outside).view(bool)

    def surface(self, heights: Array) -> Array:
        grid = np.zeros(self.shape, np.float32)
        for level, ceiling, window in self._levels(heights, goes_on=False):
            seen = self._warp(heights, level, window, outside=0)
            np.copyto(grid[window], seen, where=(seen > level) & (seen < 2 * ceiling - level))
        return grid

    def ceiling(self, heights: Array) -> Array:
        """Whatever touches the image's edge is taken to go on beyond it."""
        grid = np.zeros(self.shape, np.float32)
        for level, ceiling, window in self._levels(heights, goes_on=True):
            solid = self._warp(heights, level, window, outside=None)
            solid = cv2.threshold(solid, level, 0, cv2.THRESH_TOZERO)[1]
            np.maximum(grid[window], np.minimum(solid, ceiling, out=solid), out=grid[window])
        return grid

    def _levels(self, heights: Array, goes_on: bool) -> Iterator[tuple[float, float, Window]]:
        """Each level, the next one, and the cells that can be under a pixel above the level."""
        step = max(LEVEL_M, self.top / _MAX_LEVELS)
        profiles = heights.max(axis=0), heights.max(axis=1)
        at_edge = max(each[[0, -1]].max() for each in profiles) if goes_on else 0
        for level in np.arange(0, self.top, step).tolist():
            u, v = (np.flatnonzero(each > level) for each in profiles)
            if not len(u):
                return
            low, high = np.zeros(2), np.array(self.shape[::-1])
            corners = [(x, y, 1) for x in (u[0] - 1, u[-1] + 1) for y in (v[0] - 1, v[-1] + 1)]
            cells = corners @ cv2.invert(self._homography(level))[1].T
            if level >= at_edge and (cells[:, 2] > 0).all():  # else the horizon is among them
                cells = cells[:, :2] / cells[:, 2:]
                low, high = cells.min(axis=0).clip(0, high), (cells.max(axis=0) + 2).clip(0, high)
            window = slice(int(low[1]), int(high[1])), slice(int(low[0]), int(high[0]))
            if all(side.stop > side.start for side in window):
                yield level, level + step if level + step < self.top else np.inf, window

    def _homography(self, level: float, row: int = 0, column: int = 0) -> Array:
        """From the cells, counted from that one, to their pixels."""
        x, y = self.origin + self.cell * np.array([column, row])
        return self.image_from_table @ [
            [self.cell, 0, x],
            [0, self.cell, y],
            [0, 0, level],
            [0, 0, 1],
        ]

    def _warp(self, image: Array, level: float, window: Window, outside: float | None) -> Array:
        rows, columns = window
        return cv2.warpPerspective(
            image,
            self._homography(level, rows.start, columns.start),
            (columns.stop - columns.start, rows.stop - rows.start),
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
            borderValue=(float(outside or 0),),
        )
