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
        to_pixels = self._homographies(np.zeros(1), np.zeros((1, 2)))[0]
        return _warp(mask.view(np.uint8), to_pixels, self.shape, outside).view(bool)

    def surface(self, heights: Array) -> Array:
        grid = np.zeros(self.shape, np.float32)
        for level, ceiling, window, to_pixels in self._levels(heights, goes_on=False):
            seen = _warp(heights, to_pixels, grid[window].shape, outside=0)
            np.copyto(grid[window], seen, where=(seen > level) & (seen < 2 * ceiling - level))
        return grid

    def ceiling(self, heights: Array) -> Array:
        """Whatever touches the image's edge is taken to go on beyond it."""
        grid = np.zeros(self.shape, np.float32)
        for level, ceiling, window, to_pixels in self._levels(heights, goes_on=True):
            solid = _warp(heights, to_pixels, grid[window].shape, outside=None)
            # A cell that is solid here is so to a greater height than any level before said.
            above = solid > level
            cv2.threshold(solid, ceiling, 0, cv2.THRESH_TRUNC, dst=solid)
            np.copyto(grid[window], solid, where=above)
        return grid

    def _levels(
        self, heights: Array, goes_on: bool
    ) -> Iterator[tuple[float, float, Window, Array]]:
        """Each level, the next one, the cells that can be under a pixel above the level, and the
        homography from those cells to their pixels."""
        step = max(LEVEL_M, self.top / _MAX_LEVELS)
        profiles = heights.max(axis=0), heights.max(axis=1)
        levels = np.arange(0, min(self.top, float(profiles[0].max())), step)
        low, high = self._windows(levels, profiles, goes_on)
        spans = np.column_stack([low, high]).tolist()
        for level, (left, top, right, bottom), to_pixels in zip(
            levels.tolist(), spans, self._homographies(levels, low), strict=True
        ):
            if right > left and bottom > top:
                ceiling = level + step if level + step < self.top else np.inf
                yield level, ceiling, (slice(top, bottom), slice(left, right)), to_pixels

    def _windows(
        self, levels: Array, profiles: tuple[Array, Array], goes_on: bool
    ) -> tuple[Array, Array]:
        """The first column and row (levels, 2) of the cells to look at, and those past the last."""
        u, v = (_extent(profile > levels[:, None]) for profile in profiles)
        corners = np.stack([u[:, [0, 0, 1, 1]], v[:, [0, 1, 0, 1]], np.ones((len(u), 4))], axis=1)
        cells = np.linalg.solve(self._homographies(levels, np.zeros_like(u)), corners)
        at_edge = max(each[[0, -1]].max() for each in profiles) if goes_on else 0
        bounded = (levels >= at_edge) & (cells[:, 2] > 0).all(axis=1)  # else the horizon is in it
        cells, size = cells[:, :2] / cells[:, 2:], self.shape[::-1]
        low = np.where(bounded[:, None], cells.min(axis=2), 0).clip(0, size)
        high = np.where(bounded[:, None], cells.max(axis=2) + 2, size).clip(0, size)
        return low.astype(int), high.astype(int)

    def _homographies(self, levels: Array, first: Array) -> Array:
        """(levels, 3, 3): to their pixels from the cells, counted from each level's `first`."""
        starts = np.column_stack([self.origin + self.cell * first, levels, np.ones(len(levels))])
        matrices = np.empty((len(levels), 3, 3))
        matrices[..., :2] = self.cell * self.image_from_table[:, :2]
        matrices[..., 2] = starts @ self.image_from_table.T
        return matrices


def _extent(above: Array) -> Array:
    """(rows, 2): the places just before the first true value of each row, and after its last."""
    return np.column_stack([above.argmax(axis=1) - 1, len(above.T) - above[:, ::-1].argmax(axis=1)])


def _warp(image: Array, to_pixels: Array, shape: tuple[int, ...], outside: float | None) -> Array:
    return cv2.warpPerspective(
        image,
        to_pixels,
        shape[::-1],
        flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
        borderValue=(float(outside or 0),),
    )
