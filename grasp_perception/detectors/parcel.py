"""`parcel`: the cup goes to the middle of the most complete parcel that has nothing on top."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import thinned_points
from grasp_core.pose import Array, Pose
from grasp_perception.learned.photo import Photo, moved
from grasp_perception.learned.weights import NETWORKS, load_networks
from grasp_perception.parcels.boxes import MIN_CONFIDENCE, ParcelBox, find_boxes
from grasp_perception.parcels.corners import find_corners
from grasp_perception.parcels.faces import Face, fit_face
from grasp_perception.parcels.marks import looks_like_carton
from grasp_perception.view import View

_CANDIDATES = 12
_TARGET_STEP = 3
_MIN_COMPLETE = 0.35
_MIN_FLAT = 0.7
_MAX_BULGE = 0.08  # of a face's width; a bottle's is over 0.2
_MAX_TILT_RAD = np.radians(55)
_EDGE_M = 0.003  # between the lip and the face's edge
_CLOUD_WIDTH_PX = 160
_RIM = 0.011  # of the distance: what is this near to an edge may be a neighbour's blurred side
_MAX_LOAD_M2 = 3e-4  # the area of what may lie over a face
_MAX_UNSEEN_M2 = 1.5e-3  # and of a hole in its depth
_LOWER_M = 0.25  # a face this far under the highest has half the score


class Parcel:
    grips_with = "cup"

    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        self._boxes, *self._stages = load_networks(NETWORKS["parcel"], weights)
        self._radius = gripper.face.width / 2

    def propose(self, view: View) -> Detection:
        frame, up = view.frame, view.heights.table_from_camera.rotation[2]
        photo, matrix = Photo.take(frame.rgb, frame.depth, frame.intrinsics)
        wanted = moved(view.pixels(view.targets)[::_TARGET_STEP], matrix)
        boxes = [it for it in find_boxes(self._boxes, photo, MIN_CONFIDENCE) if _on(it, wanted)]
        if not boxes:
            return Detection([], {"no parcel in sight": 1})
        whole = [box for box in boxes if box.complete >= _MIN_COMPLETE]
        rejected = Counter({"partly hidden": len(boxes) - len(whole)})
        rejected["less sure than the others"] = max(len(whole) - _CANDIDATES, 0)
        whole = sorted(whole, key=lambda box: -box.confidence * box.complete)[:_CANDIDATES]
        back, cloud = cv2.invertAffineTransform(matrix), _Cloud(frame, up)
        surer, free = list[Face](), list[tuple[Face, float]]()
        for box, corners in zip(whole, find_corners(self._stages, photo, whole), strict=True):
            face = fit_face(outline := moved(corners, back), frame)
            if face is None or face.flat < _MIN_FLAT:
                rejected["no flat face"] += 1
                continue
            if not looks_like_carton(outline, frame.rgb):
                rejected["no carton"] += 1
            elif reason := self._objection(face, surer, cloud):
                rejected[reason] += 1
            else:
                free.append((face, box.confidence * box.complete * face.flat * (face.normal @ up)))
            surer.append(face)
        top, grasps = max((face.middle @ up for face, _ in free), default=0), []
        for face, score in free:
            score /= 1 + (top - face.middle @ up) / _LOWER_M
            reach = float(np.linalg.norm(face.corners - face.middle, axis=1).max())
            grasps.append(Grasp(_facing(face), 0.0, float(score), label="parcel", reach=reach))
        return Detection(grasps, rejected)

    def _objection(self, face: Face, surer: Sequence[Face], cloud: "_Cloud") -> str | None:
        if face.bulge > _MAX_BULGE * face.width + face.tolerance / 4:
            return "face is round"
        if face.normal @ cloud.up < np.cos(_MAX_TILT_RAD):
            return "face too steep"
        if face.inside(face.middle[None])[0] < self._radius + _EDGE_M:
            return "face too small for the cup"
        for other in surer:  # such as two flush parcels taken for one, whose middle is their seam
            level = abs((face.middle - other.middle) @ other.normal) < other.tolerance
            if level and other.inside(face.middle[None])[0] > -self._radius:
                return "on a surer face"
        if face.unseen * face.area > _MAX_UNSEEN_M2:  # what lies there may give no depth
            return "top not seen"
        return "something on top" if cloud.area_over(face) > _MAX_LOAD_M2 else None


class _Cloud:
    """All that the camera sees, thinned, in the optical frame."""

    def __init__(self, frame: Frame, up: Array) -> None:
        points, matrix = thinned_points(frame, _CLOUD_WIDTH_PX)
        self._points, self._focal, self.up = (
            points[points[..., 2] > 0].astype(float),
            matrix[0, 0],
            up,
        )

    def area_over(self, face: Face) -> float:
        """Of what is straight above the face. A taller neighbour hides some of it, but is not."""
        rises = (self._points @ face.normal - face.middle @ face.normal) / (face.normal @ self.up)
        above = np.flatnonzero(rises > 2 * face.tolerance)
        points = self._points.take(above, axis=0)
        over = face.inside(points - rises[above, None] * self.up) > _RIM * face.middle[2]
        return float(((points[over, 2] / self._focal) ** 2).sum())


def _on(box: ParcelBox, pixels: Array) -> bool:
    """Whether any of the pixels is in the middle half of the box."""
    (left, top, right, bottom), (u, v) = box.edges, pixels.T
    across = np.abs(u - (left + right) / 2) < (right - left) / 4
    return bool((np.abs(v[across] - (top + bottom) / 2) < (bottom - top) / 4).any())


def _facing(face: Face) -> Pose:
    """Its x axis runs along one of the face's edges."""
    along = face.corners[1] - face.corners[0]
    along /= np.linalg.norm(along)
    return Pose(np.column_stack([along, np.cross(along, face.normal), -face.normal]), face.middle)
