"""What one depth image says about the space over a table, as seen from straight above."""

from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.level_sweep import LEVEL_M, LevelSweep
from grasp_core.pose import Array, Pose
from grasp_core.shapes import Volume
from grasp_core.stereo_shadows import shadowed

MIN_OBJECT_HEIGHT_M = 0.005  # anything lower cannot be told from the depth noise
MIN_OBJECT_AREA_M2 = 1.2e-4
MAX_HEIGHT_M = 0.4

_FINEST_CELL_M = 0.002
_MAX_CELLS = 90_000
_IMAGE_WIDTH_PX = 320  # depth is thinned to about this, which matches the cells at usual range
_MARGIN_M = 0.06  # mapped around the region, where the fingers may go
_HOLE_REACH_PX = 3  # a missing reading this near to a good one is taken to be like its neighbours
_MIN_HOLE_HEIGHT_M = np.float32(0.01)  # a hole in a bare table may be thin metal
_METAL_REACH_PX = 7
_MIN_UNKNOWN_HEIGHT_M = 0.05
_FLYING_SLOPE = np.tan(np.radians(80))
_RIPPLE_PER_M2 = 0.008  # stereo depth ripples on a flat floor, by the square of the distance
_WIDE_HOLE_M = 0.03
_MAX_NOISE_M = 0.015
_MIN_BUMP = 220  # a bump's pixels' heights, summed, in deviations of the noise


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

    def to_grid(self, xy: Array) -> Array:
        """The fractional column and row of points (..., 2)."""
        return (xy - self.origin) / self.cell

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
        return _heavy_blobs(raised, np.ones_like(raised), MIN_OBJECT_AREA_M2 / self.cell**2, 8)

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
    valid = (depth > 0) & ~_flying(depth, camera_matrix[0, 0])
    x, y, heights = cv2.split(cv2.transform(points, table_from_camera.as_matrix()[:3]))
    inside = valid & (x > origin[0]) & (x < high[0] + _MARGIN_M)
    inside &= (y > origin[1]) & (y < high[1] + _MARGIN_M)
    top = max(float(heights[inside].max(initial=0)), _MIN_UNKNOWN_HEIGHT_M)
    top = max(LEVEL_M, min(top, limit, 0.9 * table_from_camera.position[2]))
    noise = _table_noise(heights[::3, ::3][inside[::3, ::3]])
    unseen_top = min(top, MAX_HEIGHT_M)
    hidden, far, near = shadowed(depth, valid, camera_matrix[0, 0])
    bounds = heights.take(far) + (heights.take(near) - heights.take(far)) * (hidden - far) / (
        near - far - 1
    )
    heights.put(hidden, heights.take(far))
    valid.put(hidden, True)
    likely, highest, unknown = _fill_holes(heights, valid, unseen_top, noise)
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


def _flying(depth: Array, focal: float) -> Array:
    """Pixels on a ramp along the line of sight, with which stereo joins an edge to its backdrop."""
    steep = depth * np.float32(_FLYING_SLOPE / focal)
    flying = np.zeros(depth.shape, bool)
    for z, limit, found in ((depth, steep, flying), (depth.T, steep.T, flying.T)):
        nearer, further = np.minimum(z[:-2], z[2:]), np.maximum(z[:-2], z[2:])
        found[1:-1] |= (nearer > 0) & (
            np.minimum(z[1:-1] - nearer, further - z[1:-1]) > limit[1:-1]
        )
    return flying


def _table_noise(heights: Array) -> float:
    """The depth noise's deviation, from readings just under the table, which can only be noise."""
    under = heights[(heights < 0) & (heights > -_MAX_NOISE_M)]
    return float(-np.median(under) / 0.6745) if under.size else 0.0


def _without_noise(heights: Array, noise: float) -> Array:
    """Flattens bumps that are both too small and too low to be more than noise on the table."""
    raised = heights > min(max(1.5 * noise, 0.003), MIN_OBJECT_HEIGHT_M)
    bulky = _heavy_blobs(raised, heights, _MIN_BUMP * noise, 4)
    return heights * (bulky | (heights > MIN_OBJECT_HEIGHT_M + 3 * noise))


def _heavy_blobs(mask: Array, weights: Array, least: float, connectivity: int) -> Array:
    """The connected parts of a mask whose weights sum to that much."""
    labels: Array = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)[1][mask]
    heavy = np.zeros_like(mask)
    heavy[mask] = (np.bincount(labels, weights[mask]) >= least).take(labels)
    return heavy


def _fill_holes(
    heights: Array, valid: Array, top: float, noise: float
) -> tuple[Array, Array, Array]:
    """Each pixel's likely height, the highest that it may be, and whether nothing is known."""
    if not valid.any():
        return np.zeros_like(heights), np.full_like(heights, top), ~valid
    distance, nearest = cv2.distanceTransformWithLabels(
        (~valid).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    unknown = distance > _HOLE_REACH_PX
    filled, holes = heights.copy(), ~valid
    filled[holes] = heights[valid].take(np.asarray(nearest, np.int32)[holes] - 1)
    likely = _without_noise(cv2.medianBlur(filled, 3), noise)
    window = np.ones((2 * _HOLE_REACH_PX + 1,) * 2, np.uint8)
    highest = np.where(valid, likely, np.maximum(cv2.dilate(likely, window), _MIN_HOLE_HEIGHT_M))
    # A hole that is more than an edge may be metal, which runs on from a reading further off.
    broad = cv2.morphologyEx(holes.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    further = cv2.dilate(likely, np.ones((2 * _METAL_REACH_PX + 1,) * 2, np.uint8))
    np.maximum(highest, further, out=highest, where=broad.view(bool))
    # The median wipes out a thin rim or wire, which a finger could still land on.
    thin = valid & (heights > likely + MIN_OBJECT_HEIGHT_M + 5 * noise)
    highest[thin] = heights[thin]
    highest[unknown] = np.maximum(highest[unknown], top)
    likely[distance > 2 * _HOLE_REACH_PX] = 0
    return likely, highest, unknown
