"""`parcel`: the cup goes to the middle of the most complete parcel that has nothing on top."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array, Pose
from grasp_perception.detectors.planar import Planar
from grasp_perception.learned.photo import Photo, moved
from grasp_perception.learned.weights import NETWORKS, load_networks
from grasp_perception.parcels.boxes import MIN_CONFIDENCE, ParcelBox, find_boxes
from grasp_perception.parcels.cloud import Cloud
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
_MAX_LOAD_M2 = 3e-4  # the area of what may lie over a face
_MAX_UNSEEN_M2 = 1.5e-3  # and of a hole in its depth
_SURE = 0.7  # the confidence in a covered parcel at which its load is taken off
_OVERHANG_M = 0.02
_MIN_LOAD_SCORE = 0.4
_LOAD_TRUST = 0.4
_LOWER_M = 0.25  # a face this far under the highest has half the score


class Parcel:
    grips_with = "cup"

    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        self._boxes, *self._stages = load_networks(NETWORKS["parcel"], weights)
        self._radius = gripper.face.width / 2
        self._planar = Planar(gripper)

    def propose(self, view: View) -> Detection:
        frame, up = view.frame, view.heights.table_from_camera.rotation[2]
        if not (found := self._find(view)):
            return Detection([], {"no parcel in sight": 1})
        cloud, rejected = Cloud(frame, up), Counter[str]()
        surer, free, covered = list[Face](), list[tuple[Face, float]](), list[Face]()
        for box, outline in found:
            face = fit_face(outline, frame)
            if not looks_like_carton(outline, frame.rgb):
                reason: str | None = "no carton"
            elif face is None or face.flat < _MIN_FLAT:
                reason = "no flat face"
            else:
                reason = self._objection(face, surer, cloud)
                surer.append(face)
            if reason:
                rejected[reason] += 1
            elif face:
                free.append((face, box.confidence * box.complete * face.flat * (face.normal @ up)))
            if face and reason in ("no flat face", "something on top") and box.confidence >= _SURE:
                covered.append(face)
        top, grasps = max((face.middle @ up for face, _ in free), default=0), []
        for face, score in free:
            score /= 1 + (top - face.middle @ up) / _LOWER_M
            reach = float(np.linalg.norm(face.corners - face.middle, axis=1).max())
            grasps.append(Grasp(_facing(face), 0.0, float(score), label="parcel", reach=reach))
        return Detection(grasps or list(self._loads(covered, view, cloud)), rejected)

    def _find(self, view: View) -> list[tuple[ParcelBox, Array]]:
        """The most complete and confident boxes on the targets, with their corners in the image."""
        photo, matrix = Photo.take(view.frame.rgb, view.frame.depth, view.frame.intrinsics)
        wanted = moved(view.pixels(view.targets)[::_TARGET_STEP], matrix)
        boxes = find_boxes(self._boxes, photo, MIN_CONFIDENCE)
        boxes = [box for box in boxes if box.complete >= _MIN_COMPLETE and _on(box, wanted)]
        boxes = sorted(boxes, key=lambda box: -box.confidence * box.complete)[:_CANDIDATES]
        back = cv2.invertAffineTransform(matrix)
        outlines = [moved(corners, back) for corners in find_corners(self._stages, photo, boxes)]
        return list(zip(boxes, outlines, strict=True))

    def _loads(self, covered: Sequence[Face], view: View, cloud: Cloud) -> Iterator[Grasp]:
        """Flat tops of what lies on parcels. The networks miss some small ones there, and one of
        those would keep all that is under it from being picked."""
        for grasp in self._planar.propose(view).grasps if covered else ():
            on_top = any(_is_load(grasp.pose.position, face) for face in covered)
            clear = on_top and cloud.area_before(grasp.pose) < _MAX_LOAD_M2
            if clear and grasp.score >= _MIN_LOAD_SCORE:
                yield replace(grasp, score=grasp.score * _LOAD_TRUST)

    def _objection(self, face: Face, surer: Sequence[Face], cloud: Cloud) -> str | None:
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


def _on(box: ParcelBox, pixels: Array) -> bool:
    """Whether any of the pixels is in the middle half of the box."""
    (left, top, right, bottom), (u, v) = box.edges, pixels.T
    across = np.abs(u - (left + right) / 2) < (right - left) / 4
    return bool((np.abs(v[across] - (top + bottom) / 2) < (bottom - top) / 4).any())


def _is_load(point: Array, face: Face) -> bool:
    """Whether it is over the face. Where a load hides much, the plane may be the load's own."""
    rise = (point - face.middle) @ face.normal
    over = face.inside((point - rise * face.normal)[None])[0] > -_OVERHANG_M
    return bool(over and (rise > 2 * face.tolerance or face.flat < _MIN_FLAT))


def _facing(face: Face) -> Pose:
    """Its x axis runs along one of the face's edges."""
    along = face.corners[1] - face.corners[0]
    along /= np.linalg.norm(along)
    return Pose(np.column_stack([along, np.cross(along, face.normal), -face.normal]), face.middle)
