"""A whole detector: it grasps each object across the narrow side of the box around it.

./run grasp trial --detector examples.blob_detector:Blobs --layout scatter
"""

import cv2
import numpy as np

from grasp_core import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_perception.view import View


class Blobs:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper

    def propose(self, view: View) -> Detection:
        """The shared filter then drops whatever the gripper cannot reach."""
        heights, gripper, grasps = view.heights, self._gripper, []
        count, labels = cv2.connectedComponents(view.targets.astype(np.uint8))
        for blob in (labels == label for label in range(1, count)):
            middle, sides, degrees = cv2.minAreaRect(cv2.findNonZero(blob.astype(np.uint8)))
            angle = np.radians(degrees + (90 if sides[0] > sides[1] else 0))
            width = min(min(sides) * heights.cell, gripper.max_opening)
            tips = max(heights.surface[blob].max() - 0.03, 0.004)
            pads = tips + gripper.face.length / 2
            pose = heights.from_above(heights.to_table(*middle), pads, angle)
            opening = min(width + 0.025, gripper.max_opening)
            grasps.append(Grasp(pose, opening, score=1 - width / (2 * opening), width=width))
        return Detection(grasps)
