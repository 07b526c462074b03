"""A second look at one workpiece, at full resolution and turned level, for a far better pose.

The close-up is what a camera would see that turned on the spot to face the workpiece. For each
class, the network gives nine numbers: where the centre of mass shows, the logarithm of how large
the workpiece looks, and the first and last column of its rotation.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose
from grasp_core.workpiece import Workpiece
from grasp_perception.learned.photo import NEUTRAL, Photo
from grasp_perception.learned.weights import Network
from grasp_perception.poses.fitting import Keypoints

SHAPE = (64, 128)
NUMBERS = 9
OFFSET_UNIT_PX = 8.0
DIAGONAL_PX = 110.0  # how long a cuboid's diagonal looks where the logarithm is 0
LOG_UNIT = 0.2

_REACH_PX = np.array([50, 22])  # of the keypoints, from the middle
_MIDDLE_PX = (np.array(SHAPE[::-1]) - 1) / 2
_FRAME_PX = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * SHAPE[::-1]).astype(np.float32)
_LOOKS = 2


@dataclass(frozen=True)
class Window:
    """The turned camera."""

    rotation: Array  # of its frame in the optical frame
    focal: float

    @staticmethod
    def around(workpiece: Workpiece, rays: Array) -> Window:
        """The keypoints' rays (9, 3) fill it, with the longest edges running to the right."""
        ahead = rays[-1] / np.linalg.norm(rays[-1])
        seen = rays[:-1] / (rays[:-1] @ ahead)[:, None] - ahead
        right = workpiece.keypoints[:-1, np.argmax(workpiece.size)].clip(-1e-3, 1e-3) @ seen
        right /= np.linalg.norm(right)
        (a, b, c), (x, y, z) = ahead, right
        rotation = np.array([right, (b * z - c * y, c * x - a * z, a * y - b * x), ahead]).T
        return Window(rotation, float((_REACH_PX / np.abs(seen @ rotation[:, :2]).max(0)).min()))

    def outline(self, camera: Intrinsics) -> Array:
        """Its four corners in the image."""
        rays = np.column_stack([(_FRAME_PX - _MIDDLE_PX) / self.focal, np.ones(4)])
        return camera.project(rays @ self.rotation.T)

    def numbers(self, workpiece: Workpiece, pose: Pose) -> Array:
        """What the network should say of a pose in the optical frame."""
        x, y, z = pose.apply(workpiece.center) @ self.rotation
        size = self.focal * np.linalg.norm(workpiece.size) / z / DIAGONAL_PX
        place = self.focal * np.array([x, y]) / z / OFFSET_UNIT_PX
        return np.hstack([place, np.log(size) / LOG_UNIT, *(pose.rotation.T @ self.rotation)[::2]])

    def pose(self, workpiece: Workpiece, numbers: Array) -> Pose:
        size = np.exp(numbers[2] * LOG_UNIT) * DIAGONAL_PX
        distance = self.focal * np.linalg.norm(workpiece.size) / size
        center = distance * np.append(numbers[:2] * OFFSET_UNIT_PX / self.focal, 1)
        x, z = numbers[3:6], numbers[6:]
        columns = np.column_stack([x, np.cross(z, x), z]) * workpiece.size  # long ones are surer
        left, _, right = np.linalg.svd(columns)
        rotation = self.rotation @ left @ right
        return Pose(rotation, self.rotation @ center - rotation @ workpiece.center)


def cut_out(rgb: Array, outline: Array) -> Photo:
    matrix = cv2.getPerspectiveTransform(outline.astype(np.float32), _FRAME_PX)
    level = cv2.warpPerspective(rgb, matrix, SHAPE[::-1], borderValue=(NEUTRAL,) * 3)
    return Photo(cv2.cvtColor(level, cv2.COLOR_RGB2RGBA))


def look_closer(
    network: Network, rgb: Array, camera: Intrinsics, rough: Sequence[Keypoints]
) -> list[tuple[Pose, Keypoints]]:
    """Each one's pose, and the keypoints of that. A look frames the next one better."""
    found: list[tuple[Pose, Keypoints]] = []
    for _ in range(_LOOKS if rough else 0):
        windows = [Window.around(each.workpiece, each.rays) for each in rough]
        crops = [cut_out(rgb, window.outline(camera)).tensor("rgb") for window in windows]
        outputs, found = network.run(np.stack(crops)).reshape(len(rough), -1, NUMBERS), []
        for each, window, output in zip(rough, windows, outputs.astype(float), strict=True):
            kind = network.design.classes.index(each.workpiece.name)
            pose = window.pose(each.workpiece, output[kind])
            points = pose.apply(each.workpiece.keypoints)
            found.append((pose, replace(each, rays=points / points[:, 2:], trust=np.ones(9))))
        rough = [keypoints for _, keypoints in found]
    return found
