"""What one depth image says about the space over a table, as seen from straight above."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from grasp_core.cleaning import (
    MIN_OBJECT_HEIGHT_M,
    fill_holes,
    flying_pixels,
    heavy_blobs,
    table_noise,
)
from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.level_sweep import LEVEL_M, LevelSweep
from grasp_core.pose import Array, Pose
from grasp_core.shapes import Volume
from grasp_core.stereo_shadows import shadowed

MIN_OBJECT_AREA_M2 = 1.2e-4
MAX_HEIGHT_M = 0.4

_FINEST_CELL_M = 0.002
_MAX_CELLS = 90_000
_IMAGE_WIDTH_PX = 320  # depth is thinned to about this, which matches the cells at usual range
_MARGIN_M = 0.06  # mapped around the region, where the fingers may go
_MIN_UNKNOWN_HEIGHT_M = 0.05
_RIPPLE_PER_M2 = 0.008  # stereo depth ripples on a flat floor, by the square of the distance
_WIDE_HOLE_M = 0.03


@dataclass(frozen=True, eq=False)
class HeightMap:
    """Grids over the table frame, whose z = 0 is the table top. Rows run along y, columns along x.

    Only the space above `ceiling` was seen to be free. Below it there is an object, the shadow
    of one, or a place where the camera had no reading.
    """

    table_from_camera: Pose
    origin: Array  # x, y of the centre of cell [0, 0]
    cell: float
    surface: Array  # the height of what the camera saw; 0 where it saw the table or nothing
    ceiling: Array
    blind: Array  # bool: the table here is outside the image, or in a large hole in the depth
    region: Array  # bool: where objects are to be picked

    def __post_init__(self) -> None:
        # The filter trusts these after a detector has had them.
        for grid in (self.origin, self.surface, self.ceiling, self.blind, self.region):
            grid.setflags(write=False)

    def to_grid(self, xy: Array) -> Array:
        """The fractional column and row of points (..., 2)."""
        return (xy - self.origin) / self.cell

    def to_table(self, column: ArrayLike, row: ArrayLike) -> Array:
        """The x and y (..., 2) of cells' centres."""
        return self.origin + self.cell * np.stack([column, row], axis=-1)

    def from_above(self, xy: Array, height: float, angle: float) -> Pose:
        """In the camera frame: a pose there that points down, with its x turned by `angle`."""
        cos, sin = np.cos(angle), np.sin(angle)
        pose = Pose(np.array([(cos, sin, 0), (sin, -cos, 0), (0, 0, -1)]), np.append(xy, height))
        return self.table_from_camera.inverse() @ pose

    def sample(self, grid: Array, xy: Array, outside: float) -> Array:
        """The values of one of the grids under points (..., 2)."""
        column, row = (np.rint((xy[..., i] - self.origin[i]) / self.cell) for i in (0, 1))
        inside = (column >= 0) & (column < grid.shape[1]) & (row >= 0) & (row < grid.shape[0])
        values = grid.take((row * grid.shape[1] + column).astype(np.intp), mode="clip")
        return np.where(inside, values, outside)

    def objects(self) -> Array:
        """The cells of the region that hold something larger than a speck of noise."""
        lowest = max(MIN_OBJECT_HEIGHT_M, _RIPPLE_PER_M2 * self.table_from_camera.position[2] ** 2)
        raised = (self.surface > lowest) & self.region
        return heavy_blobs(raised, np.ones_like(raised), MIN_OBJECT_AREA_M2 / self.cell**2, 8)

    def seen_empty(self) -> bool:
        """Whether the whole region was in sight, with nothing on it."""
        unseen_area = np.count_nonzero(self.blind & self.region) * self.cell**2
        return bool(unseen_area < 4 * MIN_OBJECT_AREA_M2) and not self.objects().any()


def map_workspace(frame: Frame, workspace: Volume) -> HeightMap:
    """The map of a cell's workspace. Its table frame is the base frame, raised to the table top."""
    if frame.base_from_camera is None:
        raise InputError("A frame needs base_from_camera to be used with a workspace.")
    table_from_base = Pose.identity().advanced(-workspace.min[2])
    low, high = np.array(workspace.min[:2]), np.array(workspace.max[:2])
    if frame.base_from_camera.position[2] <= workspace.min[2]:
        raise InputError("base_from_camera puts the camera at or under the table. Is it inverted?")
    return map_heights(
        frame, table_from_base @ frame.base_from_camera, low, high, workspace.size[2]
    )


def map_heights(
    frame: Frame,
    table_from_camera: Pose,
    low: Array,
    high: Array,
    tallest: float = 0.0,
    limit: float = MAX_HEIGHT_M,
) -> HeightMap:
    """The map of the region from `low` to `high`, each x, y in the table frame.

    What gives no depth may be as high as the highest thing seen or, if it is wide, as `tallest`.
    What is higher than `limit` is mapped where it would be at that height.
    """
    size = high - low + 2 * _MARGIN_M
    cell = max(_FINEST_CELL_M, float(np.sqrt(size.prod() / _MAX_CELLS)))
    origin = low - _MARGIN_M
    columns, rows = np.ceil(size / cell).astype(int) + 1

    points, camera_matrix = thinned_points(frame)
    depth = np.ascontiguousarray(points[..., 2])
    valid = (depth > 0) & ~flying_pixels(depth, camera_matrix[0, 0])
    x, y, heights = cv2.split(cv2.transform(points, table_from_camera.as_matrix()[:3]))
    inside = valid & (x > origin[0]) & (x < high[0] + _MARGIN_M)
    inside &= (y > origin[1]) & (y < high[1] + _MARGIN_M)
    top = max(float(heights[inside].max(initial=0)), _MIN_UNKNOWN_HEIGHT_M)
    top = max(LEVEL_M, min(top, limit, 0.9 * table_from_camera.position[2]))
    noise = table_noise(heights[::3, ::3][inside[::3, ::3]])
    unseen_top = min(top, MAX_HEIGHT_M)
    hidden, far, near = shadowed(depth, valid, camera_matrix[0, 0])
    bounds = heights.take(far) + (heights.take(near) - heights.take(far)) * (hidden - far) / (
        near - far - 1
    )
    heights.put(hidden, heights.take(far))
    valid.put(hidden, True)
    likely, highest, unknown = fill_holes(heights, valid, unseen_top, noise)
    highest.put(hidden, np.maximum(highest.take(hidden), bounds))

    image_from_table = camera_matrix @ table_from_camera.inverse().as_matrix()[:3]
    sweep = LevelSweep(image_from_table, origin, cell, (rows, columns), top)
    surface, ceiling = sweep.surface(likely), sweep.ceiling(highest)
    blind = sweep.on_table(unknown, outside=True)
    np.maximum(ceiling, np.float32(unseen_top), out=ceiling, where=blind)

    wide = np.ones((round(_WIDE_HOLE_M / cell),) * 2, np.uint8)
    unread = sweep.on_table(unknown, outside=False).view(np.uint8)
    holes = cv2.morphologyEx(unread, cv2.MORPH_OPEN, wide)
    np.maximum(ceiling, np.float32(tallest), out=ceiling, where=holes > 0)

    region = np.zeros((rows, columns), bool)
    margin = round(_MARGIN_M / cell)
    region[margin:-margin, margin:-margin] = True
    return HeightMap(table_from_camera, origin, cell, surface, ceiling, blind, region)


def thinned_points(frame: Frame, width: int = _IMAGE_WIDTH_PX) -> tuple[Array, Array]:
    """An undistorted image (h, w, 3) of camera-frame points, about `width` wide, and its matrix."""
    stride = max(1, round(frame.intrinsics.width / width))
    depth = np.ascontiguousarray(frame.depth[::stride, ::stride])
    matrix = frame.intrinsics.matrix / [[stride], [stride], [1]]
    rows, columns = depth.shape
    if any(frame.intrinsics.distortion):
        distortion = np.array(frame.intrinsics.distortion)
        maps = cv2.initUndistortRectifyMap(
            matrix, distortion, np.eye(3), matrix, (columns, rows), cv2.CV_32FC1
        )
        depth = cv2.remap(depth, *maps, cv2.INTER_NEAREST)
    right = ((np.arange(columns) - matrix[0, 2]) / matrix[0, 0]).astype(np.float32)
    down = ((np.arange(rows) - matrix[1, 2]) / matrix[1, 1]).astype(np.float32)
    return cv2.merge([depth * right, depth * down[:, None], depth]), matrix
