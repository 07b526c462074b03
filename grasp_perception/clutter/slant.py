"""A height map as an approaching gripper sees it. In it, a tilted grasp is a vertical one."""

from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.cleaning import MIN_OBJECT_HEIGHT_M
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array, Pose

_MARGIN_M = 0.07  # mapped around the targets
_APART_M = 1e4
_RAISE_M = 5.0  # of the table in a tilted frame, so that no height in it is near 0


@dataclass(frozen=True, eq=False)
class Slant:
    """The map's frame has z against the approach, and y level."""

    heights: HeightMap
    targets: Array
    tilt: float = 0.0
    bearing: float = 0.0  # in the table frame, of the side that the gripper comes from

    def table_under(self, x: Array) -> Array:
        """The height of the table top in the map."""
        return x * np.float32(np.tan(self.tilt)) + np.float32(_RAISE_M if self.tilt else 0)

    def tilted(self, tilt: float, bearing: float) -> "Slant":
        """From an upright one. Whatever is under a cell's height counts as solid."""
        heights, cell = self.heights, self.heights.cell
        cos, sin = np.cos(tilt), np.sin(tilt)
        turned_from_table = Pose.from_rpy(rpy=(0, 0, -bearing))
        low, (surface, ceiling, targets) = self._turned(turned_from_table.rotation[:2, :2], tilt)
        x = low[0] + cell * np.arange(surface.shape[1])
        rays = np.arange(x[0] * cos, x[-1] * cos, cell)

        met = [_first_met(x * cos - grid * sin, rays) for grid in (surface, ceiling)]
        surface, ceiling = ((x[0] + cell * columns - rays * cos) / sin for columns in met)
        on_object = surface * cos - rays * sin > MIN_OBJECT_HEIGHT_M
        on_object &= np.take_along_axis(targets, met[0].astype(np.intp), axis=1) > 0
        own_from_table = Pose.from_rpy((0, 0, _RAISE_M), (0, -tilt, 0)) @ turned_from_table
        surface, ceiling = ((grid + _RAISE_M).astype(np.float32) for grid in (surface, ceiling))
        everywhere = np.ones(surface.shape, bool)
        own = HeightMap(
            own_from_table @ heights.table_from_camera,
            np.array([rays[0], low[1]]),
            cell,
            surface,
            ceiling,
            ~everywhere,
            everywhere,
        )
        return Slant(own, on_object, tilt, bearing)

    def _turned(self, turn: Array, tilt: float) -> tuple[Array, list[Array]]:
        """The first cell's place, and the grids around the targets, along the turned axes."""
        heights, targets = self.heights, self.targets.view(np.uint8)
        points = heights.to_table(*cv2.findNonZero(targets).reshape(-1, 2).T) @ turn.T
        low = points.min(axis=0) - _MARGIN_M
        low[0] -= heights.surface[self.targets].max() * np.tan(tilt)  # where their tops' rays land
        size = ((points.max(axis=0) + _MARGIN_M - low) / heights.cell).astype(int).tolist()
        back = np.column_stack([turn.T, heights.to_grid(low @ turn)])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return low, [
            cv2.warpAffine(grid, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            for grid in (heights.surface, heights.ceiling, targets)
        ]


def _first_met(tops: Array, rays: Array) -> Array:
    """(rows, rays): the fractional column at which each ray, coming from the last, meets a row.

    `tops` (rows, columns) is the ray that passes through the top of each cell.
    """
    shading = np.minimum.accumulate(tops[:, ::-1], axis=1)[:, ::-1]
    apart = _APART_M * np.arange(len(tops))[:, None]  # so that all rows are one rising curve
    columns = np.tile(np.arange(tops.shape[1]), len(tops))
    return np.interp(rays + apart, (shading + apart).ravel(), columns)
