"""A frame, redrawn from straight above at the networks' scale, wherever its camera stood."""

from functools import cached_property

import cv2
import numpy as np

from grasp_core.cleaning import MIN_OBJECT_HEIGHT_M
from grasp_core.pose import Array
from grasp_perception.learned.snapshot import PIXEL_M, Snapshot
from grasp_perception.view import View

_MARGIN_M = 0.04  # around the targets
_MIN_SIDE_M = 0.25
_MAX_PIXELS = 352 * 352  # a larger area is drawn at a coarser scale


class Overhead:
    """It covers the cells `window` of the height map: by default, the view's targets."""

    def __init__(self, view: View, window: Array | None = None) -> None:
        self.view, heights = view, view.heights
        covered = view.targets if window is None else window
        column, row, columns, rows = cv2.boundingRect(covered.view(np.uint8))
        middle = heights.to_table(column + columns / 2, row + rows / 2)
        size = np.maximum(heights.cell * np.array([columns, rows]) + 2 * _MARGIN_M, _MIN_SIDE_M)
        self.pixel = max(PIXEL_M, float(np.sqrt(size.prod() / _MAX_PIXELS)))
        self._size = tuple(np.rint(size / self.pixel).astype(int).tolist())
        x, y = middle + size * (-0.5, 0.5)
        # An image's rows run downwards, against the table's y.
        self.table_from_pixels = np.array([(self.pixel, 0, x), (0, -self.pixel, y)])
        self.pixels_from_table = cv2.invertAffineTransform(self.table_from_pixels)

    @cached_property
    def snapshot(self) -> Snapshot:
        """What the camera could not see, behind an object or past its image, is bare support."""
        frame, heights = self.view.frame, self.view.heights
        to_scale = self._surface * np.float32(PIXEL_M / self.pixel)
        seen = Snapshot(self.from_image(frame.rgb, cv2.INTER_LINEAR), to_scale)
        hidden = (heights.surface == 0) & (heights.ceiling > MIN_OBJECT_HEIGHT_M) & ~heights.blind
        missing = self.from_grid(hidden.view(np.uint8))
        in_image = self.from_image(np.full(frame.depth.shape, 255, np.uint8), cv2.INTER_LINEAR)
        missing |= in_image < 255
        shown = seen.rgb[::5, ::5][missing[::5, ::5] == 0]
        if len(shown):
            seen.rgb[missing.view(bool)] = np.median(shown, axis=0)
        return seen

    def from_grid(self, grid: Array) -> Array:
        """One of the height map's grids, in this picture's pixels."""
        heights = self.view.heights
        grid_from_pixels = self.table_from_pixels / heights.cell
        grid_from_pixels[:, 2] = heights.to_grid(self.table_from_pixels[:, 2])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(grid, grid_from_pixels, self._size, flags=flags)

    def from_image(self, image: Array, interpolation: int = cv2.INTER_NEAREST) -> Array:
        """An image of the frame's camera, in this picture's pixels."""
        return cv2.remap(image, *self._image_pixels, interpolation)

    @cached_property
    def _surface(self) -> Array:
        return self.from_grid(self.view.heights.surface)

    @cached_property
    def _image_pixels(self) -> tuple[Array, Array]:
        """For each pixel, the u and the v at which the camera saw that part of the surface."""
        grid: Array = np.indices(self._surface.shape, np.float32)
        rows, columns = grid
        (a, _, x), (_, b, y) = self.table_from_pixels
        table_from_grid = [(a, 0, 0, x), (0, b, 0, y), (0, 0, 1, 0), (0, 0, 0, 1)]
        matrix = self.view.heights.table_from_camera.inverse().as_matrix()[:3] @ table_from_grid
        points = cv2.transform(cv2.merge([columns, rows, self._surface]), matrix)
        ahead = points[..., 2] > 0.01
        points[~ahead, 2] = 1
        pixels = self.view.frame.intrinsics.project(points).astype(np.float32)
        pixels[~ahead.ravel()] = -1
        return pixels[:, 0].reshape(rows.shape), pixels[:, 1].reshape(rows.shape)
