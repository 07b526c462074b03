"""How far down a finger fits, at each distance from a grasp's centre."""

import cv2
import numpy as np

from grasp_core.gripper import GripperModel
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array
from grasp_perception.filter import TABLE_CLEARANCE_M
from grasp_perception.outline import Outline
from grasp_perception.patches import read_patches

STEP_M = 0.002
LOWEST_TIP_M = TABLE_CLEARANCE_M + 0.001

_SIDE_CLEARANCE_M = 0.002
_TIP_CLEARANCE_M = 0.002


class FingerRoom:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper
        self._rise = _finger_profile(gripper)
        self.reach = int(0.6 * gripper.max_opening / STEP_M)  # steps, of one finger
        self.full = int(gripper.max_opening / STEP_M + 1e-6)  # steps, of both when wide open

    def floors(self, heights: HeightMap, center: Array, angle: Array) -> Array:
        """(2, steps, n): how low a fingertip can go, with its pad that far to the +x or -x side."""
        size = 2 * round(_SIDE_CLEARANCE_M / heights.cell) + 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
        ceiling = cv2.dilate(heights.ceiling, disc)
        half = self.reach + len(self._rise)
        along = np.linspace(-1, 1, 4) * (self._gripper.face.width / 2 + 0.002)
        across = np.arange(-half, half + 1) * STEP_M
        profile = read_patches(heights, ceiling, center, angle, along, across).max(axis=0)
        sides = np.stack([profile[half:], profile[half::-1]])
        floors = sides[:, : self.reach].copy()
        for offset, rise in enumerate(self._rise):
            np.maximum(floors, sides[:, offset : offset + self.reach] - rise, out=floors)
        return floors + np.float32(_TIP_CLEARANCE_M)


def _finger_profile(gripper: GripperModel) -> Array:
    """For each step outwards from a pad's face, how far behind the tip the finger begins."""
    opening = gripper.max_opening / 2
    x, _, z = Outline(gripper).at(opening).T
    offsets = np.arange(0, x.max() - opening / 2, STEP_M)
    return np.array([z.max() - z[x >= opening / 2 + offset - 1e-4].max() for offset in offsets])


def above_table(tip: Array, width: Array, gripper: GripperModel) -> Array:
    """Fingers that miss close further, and so advance further: that must end above the table."""
    return np.maximum(tip, gripper.advance(0) - gripper.advance(width) + 0.0005)
