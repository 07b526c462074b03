"""The poses that are sure enough to move a robot by."""

from dataclasses import replace

import numpy as np

from grasp_core.frame import Frame
from grasp_core.pose import Pose
from grasp_core.workpiece import ObjectPose
from grasp_perception.poses.finder import PoseFinder
from grasp_perception.poses.fitting import Keypoints

_MIN_SCORE = 0.5
_MIN_ON = 0.06  # of the surface in sight, with readings that agree
_MAX_BEHIND = 0.4  # readings that go through the surface, for each that agrees
_MAX_KEYPOINT_ERROR = 0.035
_MAX_SUNK_M = 0.006
_MAX_SLIDE = 0.07  # of its distance, that a workpiece without readings moves to meet the table
_RESTING_TRUST = 0.5
_SAME_PLACE = 0.6  # of the thinnest side


def locate(finder: PoseFinder, frame: Frame, table_from_camera: Pose) -> list[ObjectPose]:
    """Best first. Colour alone is a centimetre or so off in distance, and takes a larger
    look-alike for a nearer workpiece, so depth or the table has to bear each pose out."""
    located: list[ObjectPose] = []
    for estimate, keypoints in finder.find(frame.rgb, frame.intrinsics):
        found = _confirmed(estimate, keypoints, frame, table_from_camera)
        if found and not any(_same(found, other) for other in located):
            located.append(found)
    return sorted(located, key=lambda each: -each.score)


def _confirmed(
    estimate: ObjectPose, keypoints: Keypoints, frame: Frame, table_from_camera: Pose
) -> ObjectPose | None:
    if estimate.score < _MIN_SCORE:
        return None
    refined = keypoints.refine(estimate.pose, frame)
    if refined.behind > _MAX_BEHIND * max(refined.on, _MIN_ON):
        return None
    if refined.on >= _MIN_ON:
        found = replace(estimate, pose=refined.pose)
    elif refined.hidden < refined.blank:  # the metal gave no depth, but it may rest on the table
        height = table_from_camera.position[2]
        ratio = height / (height - _lowest(estimate, table_from_camera))
        if abs(ratio - 1) > _MAX_SLIDE:
            return None
        pose = Pose(estimate.pose.rotation, estimate.pose.position * ratio)
        found = replace(estimate, pose=pose, score=estimate.score * _RESTING_TRUST)
    else:
        return None
    fits = keypoints.error(found.pose) <= _MAX_KEYPOINT_ERROR
    return found if fits and _lowest(found, table_from_camera) > -_MAX_SUNK_M else None


def _lowest(found: ObjectPose, table_from_camera: Pose) -> float:
    pose = table_from_camera @ found.pose
    return float((found.workpiece.points @ pose.rotation[2]).min() + pose.position[2])


def _same(one: ObjectPose, other: ObjectPose) -> bool:
    apart = np.linalg.norm(one.pose.position - other.pose.position)
    return bool(apart < _SAME_PLACE * min(one.workpiece.size))
