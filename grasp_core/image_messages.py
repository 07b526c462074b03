"""Frames from anything with the fields of ROS's Image and CameraInfo: live, or out of a bag."""

from copy import copy
from typing import Any

import numpy as np
from rosbags.image import ImageError, image_to_cvimage
from rosbags.image.image import to_cvtype

from grasp_core.errors import InputError
from grasp_core.frame import Frame, Intrinsics
from grasp_core.pose import Array, Pose

METRES_PER_UNIT = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0}

SAME_INSTANT_S = 0.01  # between a colour image and its depth; under half a frame at 30 Hz
_OPENCV_LENSES = ("plumb_bob", "rational_polynomial")


def seconds(time: Any) -> float:
    """Of a Time or a Duration."""
    return time.sec + time.nanosec / 1e9


def to_intrinsics(info: Any) -> Intrinsics:
    if info.distortion_model not in _OPENCV_LENSES and (info.distortion_model or any(info.d)):
        raise InputError(
            f"The distortion model is {info.distortion_model!r}. Calibrate the camera as "
            f"{' or '.join(_OPENCV_LENSES)}."
        )
    fx, _, cx, _, fy, cy = info.k[:6].tolist()
    return Intrinsics(info.width, info.height, fx, fy, cx, cy, tuple(info.d))


def to_pixels(image: Any, encoding: str | None = None) -> Array:
    """The image, converted to `encoding` if one is given."""
    try:
        bits, _, _, channels = to_cvtype(image.encoding)
        row = image.width * channels * bits // 8
        if image.step < row or len(image.data) != image.height * image.step or not len(image.data):
            raise ImageError(
                f"{len(image.data)} bytes in rows of {image.step} are not "
                f"{image.width} x {image.height} of {image.encoding}"
            )
        if image.step > row:  # the decoder knows nothing of padded rows
            rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
            image = copy(image)
            image.data = rows[:, :row].ravel()
        return image_to_cvimage(image, encoding)
    except ImageError as error:
        raise InputError(f"Cannot decode an image: {error}.") from None


def to_frame(color: Any, depth: Any, info: Any, base_from_camera: Pose | None) -> Frame:
    if depth.encoding not in METRES_PER_UNIT:
        raise InputError(f"Depth must be 16UC1 or 32FC1, not {depth.encoding!r}.")
    if depth.header.frame_id != color.header.frame_id:
        raise InputError(
            f"Depth is in {depth.header.frame_id!r} but colour in {color.header.frame_id!r}. "
            "Use depth that is aligned to colour."
        )
    if info.header.frame_id not in ("", color.header.frame_id):
        raise InputError(
            f"The intrinsics are of {info.header.frame_id!r} but colour is in "
            f"{color.header.frame_id!r}. Use the colour image's camera_info."
        )
    rgb, stamp = to_pixels(color, "rgb8"), seconds(color.header.stamp)
    metres = to_pixels(depth) * np.float32(METRES_PER_UNIT[depth.encoding])
    return Frame(rgb, metres, to_intrinsics(info), base_from_camera, stamp)
