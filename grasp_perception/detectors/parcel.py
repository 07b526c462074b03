"""`parcel`: the cup goes to the middle of the most complete parcel that has nothing on top."""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import thinned_points
from grasp_core.pose import Array, Pose
from grasp_perception.learned.photo import Photo, moved
from grasp_perception.learned.weights import NETWORKS, load_networks
from grasp_perception.parcels.boxes import MIN_CONFIDENCE, find_boxes
from grasp_perception.parcels.corners import find_corners
from grasp_perception.parcels.faces import Face, fit_face
from grasp_perception.view import View

_CANDIDATES = 12
_MIN_COMPLETE = 0.35
_MIN_FLAT = 0.7
_MAX_TILT_RAD = np.radians(55)
_EDGE_M = 0.003  # between the lip and the face's edge
_CLOUD_WIDTH_PX = 160
_RIM_M = 0.008  # what is this near to a face's edge may be a neighbour's blurred side
_MAX_LOAD_M2 = 3e-4  # the area of what may lie over a face
_LOWER_M = 0.25  # a face this far under the highest has half the score


class Parcel:
    grips_with = "cup"

    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        self._boxes, *self._stages = load_networks(NETWORKS["parcel"], weights)
        self._radius = gripper.face.width / 2

    def propose(self, view: View) -> Detection:
        frame, table_from_camera = view.frame, view.heights.table_from_camera
        photo, matrix = Photo.take(frame.rgb, frame.depth, frame.intrinsics)
        if not (boxes := find_boxes(self._boxes, photo, MIN_CONFIDENCE)):
            return Detection([], {"no parcel in sight": 1})
        whole = [box for box in boxes if box.complete >= _MIN_COMPLETE]
        rejected = Counter({"partly hidden": len(boxes) - len(whole)})
        whole = sorted(whole, key=lambda box: -box.confidence * box.complete)[:_CANDIDATES]
        cloud = thinned_points(frame, _CLOUD_WIDTH_PX)[0].reshape(-1, 3)
        back, up, free = cv2.invertAffineTransform(matrix), table_from_camera.rotation[2], []
        for box, corners in zip(whole, find_corners(self._stages, photo, whole), strict=True):
            face = fit_face(moved(corners, back), frame)
            if face is None or face.flat < _MIN_FLAT:
                rejected["no flat face"] += 1
            elif face.normal @ up < np.cos(_MAX_TILT_RAD):
                rejected["face too steep"] += 1
            elif face.inside(face.middle[None])[0] < self._radius + _EDGE_M:
                rejected["face too small for the cup"] += 1
            elif (
                _load_on(face, cloud, up, frame.intrinsics.fx / frame.intrinsics.width)
                > _MAX_LOAD_M2
            ):
                rejected["something on top"] += 1
            else:
                free.append((face, box.confidence * box.complete * face.flat * (face.normal @ up)))
        top = max((face.middle @ up for face, _ in free), default=0)
        grasps = [
            Grasp(
                _facing(face),
                0.0,
                float(score / (1 + (top - face.middle @ up) / _LOWER_M)),
                label="parcel",
            )
            for face, score in free
        ]
        return Detection(grasps, rejected)


def _load_on(face: Face, cloud: Array, up: Array, focal_per_width: float) -> float:
    """The area of what the camera sees straight above the face."""
    rises = (cloud @ face.normal.astype(np.float32) - face.middle @ face.normal) / (
        face.normal @ up
    )
    above = (rises > 2 * face.tolerance) & (cloud[:, 2] > 0)
    over = face.inside(cloud[above] - rises[above, None] * up) > _RIM_M
    return float(((cloud[above][over, 2] / (focal_per_width * _CLOUD_WIDTH_PX)) ** 2).sum())


def _facing(face: Face) -> Pose:
    """Its x axis runs along one of the face's edges."""
    along = face.corners[1] - face.corners[0]
    along /= np.linalg.norm(along)
    return Pose(np.column_stack([along, np.cross(along, face.normal), -face.normal]), face.middle)
