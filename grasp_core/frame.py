"""A camera's intrinsics, and one RGB-D frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from grasp_core.errors import InputError
from grasp_core.pose import Array, Pose

# A scene whose median depth is outside this range is taken to be in the wrong unit.
PLAUSIBLE_DEPTH_M = (0.1, 5.0)
# A principal point further than this fraction of the image from its centre belongs to another size.
_MAX_OFF_CENTRE = 0.2
_NOISE_PER_M2 = 0.004
# Between a camera's own frame, whose x is ahead and z up, and its optical frame.
BODY_FROM_OPTICAL = Pose.from_rpy(rpy=(-np.pi / 2, 0, -np.pi / 2))


def depth_noise(depth: ArrayLike) -> Array:
    """The deviation of a D435's readings at that depth."""
    return _NOISE_PER_M2 * np.square(depth)


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels. The centre of the first pixel is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2, k3, ...

    def __post_init__(self) -> None:
        numbers = (self.fx, self.fy, self.cx, self.cy, *self.distortion)
        if not np.isfinite(numbers).all() or min(self.width, self.height, self.fx, self.fy) <= 0:
            raise InputError("Intrinsics need a positive size and finite, positive focal lengths.")
        if len(self.distortion) not in (0, 4, 5, 8):
            raise InputError(f"Expected 4, 5 or 8 distortion terms, not {len(self.distortion)}.")
        if max(abs(self.cx / self.width - 0.5), abs(self.cy / self.height - 0.5)) > _MAX_OFF_CENTRE:
            raise InputError(
                f"The principal point ({self.cx:g}, {self.cy:g}) is far from the centre of a "
                f"{self.width} x {self.height} image. Use the intrinsics for that size."
            )

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=float)

    def resized(self, width: int, height: int) -> Intrinsics:
        """The same camera, for its image resized to `width` x `height`."""
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return replace(
            self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=cx, cy=cy
        )

    def project(self, points: ArrayLike) -> Array:
        """The pixels (n, 2), as u, v, of points (n, 3) in the optical frame."""
        xyz = np.asarray(points, dtype=float).reshape(-1, 3)
        x, y = xyz[:, 0] / xyz[:, 2], xyz[:, 1] / xyz[:, 2]
        if any(self.distortion):  # OpenCV's own also works out Jacobians, and is far slower
            k1, k2, p1, p2, k3, k4, k5, k6 = (*self.distortion, 0, 0, 0, 0)[:8]
            r2 = x**2 + y**2
            radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
            common = radial + 2 * (p1 * y + p2 * x)
            x, y = x * common + p2 * r2, y * common + p1 * r2
        return np.column_stack([x * self.fx + self.cx, y * self.fy + self.cy])

    def rays(self, pixels: ArrayLike) -> Array:
        """The points (n, 3) at a depth of 1 that show at pixels (n, 2)."""
        uv = np.asarray(pixels, dtype=float).reshape(-1, 2)
        xy = (uv - (self.cx, self.cy)) / (self.fx, self.fy)
        if any(self.distortion) and len(uv):
            xy = cv2.undistortPoints(uv[:, None], self.matrix, np.array(self.distortion))
        return np.column_stack([xy.reshape(-1, 2), np.ones(len(uv))])

    def ray_image(self) -> Array:
        """(height, width, 3): the rays of all pixels."""
        pixels = np.dstack(np.meshgrid(np.arange(self.width), np.arange(self.height)))
        return self.rays(pixels).reshape(self.height, self.width, 3)


@dataclass(frozen=True, eq=False)
class Frame:
    """Colour and the depth aligned to it. The camera frame is the optical one: z ahead, y down."""

    rgb: Array  # (height, width, 3) uint8
    depth: Array  # (height, width) metres along z; 0 or NaN where there is no reading
    intrinsics: Intrinsics
    base_from_camera: Pose | None = None
    stamp: float = 0.0

    def __post_init__(self) -> None:
        if self.rgb.ndim != 3 or self.rgb.shape[2] != 3 or self.depth.ndim != 2:
            raise InputError(
                "A frame needs colour of shape (height, width, 3) and depth of shape "
                f"(height, width); got {self.rgb.shape} and {self.depth.shape}."
            )
        height, width = self.depth.shape
        if self.rgb.shape[:2] != (height, width):
            raise InputError(
                f"Colour is {self.rgb.shape[1]} x {self.rgb.shape[0]} but depth is "
                f"{width} x {height}. Use depth that is aligned to colour."
            )
        if (self.intrinsics.width, self.intrinsics.height) != (width, height):
            raise InputError(
                f"The intrinsics are for {self.intrinsics.width} x {self.intrinsics.height} but "
                f"the images are {width} x {height}. Use the intrinsics for that size."
            )
        valid = np.isfinite(self.depth) & (self.depth > 0)
        object.__setattr__(self, "depth", np.where(valid, self.depth, 0).astype(np.float32))
        self._check_unit()

    def depth_at(self, pixels: Array) -> Array:
        """The reading nearest to each of the pixels (n, 2), and 0 outside the image."""
        (u, v), (rows, columns) = np.rint(pixels).astype(int).T, self.depth.shape
        inside = (u >= 0) & (u < columns) & (v >= 0) & (v < rows)
        return self.depth.take(np.where(inside, v * columns + u, 0)) * inside

    def _check_unit(self) -> None:
        sample = self.depth[::4, ::4]
        readings = sample[sample > 0]
        near, far = PLAUSIBLE_DEPTH_M
        if readings.size and not near <= (median := float(np.median(readings))) <= far:
            raise InputError(
                f"The scene's median depth is {median:.3g} m, outside {near:g} to {far:g} m. "
                "Check the depth scale: it is metres per unit, 0.001 for millimetres."
            )
