"""Samples as they are taken, and the views that the solver makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.boards import Board
from calibration.detection import Corners, can_place_board
from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose

# A corner is dropped when it misses the board's own best pose by more than both of these.
_STRAY_CORNER_PX = 1.0
_STRAY_CORNER_MEDIANS = 5.0
# Poses closer than this share the arm's error, so a repeat would overstate the certainty.
_SAME_POSE_M = 0.001
_SAME_POSE_RAD = np.radians(0.1)


@dataclass(frozen=True, eq=False)
class Sample:
    """One image's corners and the arm's pose. The tool is the frame calibrated against: tool0."""

    name: str
    base_from_tool: Pose
    corners: Corners | None
    problem: str = "the board was not found"  # why `corners` is None


@dataclass(frozen=True, eq=False)
class View:
    """A sample whose image alone places the board."""

    index: int  # among the samples
    points: Array  # (n, 3) in the board's frame
    pixels: Array  # (n, 2)
    camera_from_board: Pose


def locate_board(corners: Corners, board: Board, intrinsics: Intrinsics) -> Pose | None:
    """`camera_from_board` from one image. A chessboard's is known only up to its symmetries."""
    view = _view(0, corners, board, intrinsics)
    return view.camera_from_board if view else None


def usable_views(
    samples: Sequence[Sample], board: Board, intrinsics: Intrinsics
) -> tuple[list[View], dict[str, str]]:
    """The views, and by name the reason why each other sample gives none."""
    if len({sample.name for sample in samples}) < len(samples):
        raise InputError("Two samples have the same name.")
    views, unusable = [], {}
    for index, sample in enumerate(samples):
        if sample.corners is None:
            unusable[sample.name] = sample.problem
        elif view := _view(index, sample.corners, board, intrinsics):
            views.append(view)
        else:
            unusable[sample.name] = "its corners fit no pose of the board"
    return views, unusable


def repeats(samples: Sequence[Sample]) -> dict[str, str]:
    """By name, the reason to leave out each sample that was taken at an earlier one's pose."""
    positions = np.array([sample.base_from_tool.position for sample in samples])
    found = {}
    for index, sample in enumerate(samples):
        distances = np.linalg.norm(positions[:index] - positions[index], axis=1)
        for earlier in np.flatnonzero(distances < _SAME_POSE_M).tolist():
            if sample.base_from_tool.angle_to(samples[earlier].base_from_tool) < _SAME_POSE_RAD:
                found[sample.name] = f"it repeats the pose of {samples[earlier].name}"
                break
    return found


def _view(index: int, corners: Corners, board: Board, intrinsics: Intrinsics) -> View | None:
    points, pixels = board.points[corners.ids], np.asarray(corners.pixels, dtype=float)
    while (pose := _best_pose(points, pixels, intrinsics)) is not None:
        misses = np.linalg.norm(intrinsics.project(pose.apply(points)) - pixels, axis=1)
        good = misses <= max(_STRAY_CORNER_PX, _STRAY_CORNER_MEDIANS * float(np.median(misses)))
        if good.all():
            return View(index, points, pixels, pose)
        points, pixels = points[good], pixels[good]
    return None


def _best_pose(points: Array, pixels: Array, intrinsics: Intrinsics) -> Pose | None:
    if not can_place_board(points) or not np.isfinite(pixels).all():
        return None
    lens = intrinsics.matrix, np.array(intrinsics.distortion or (0.0,) * 4)
    try:
        found, turn, position = cv2.solvePnP(points, pixels, *lens, flags=cv2.SOLVEPNP_SQPNP)
    except cv2.error:  # it asserts that the pixels are spread out
        return None
    if not found:
        return None
    turn, position = cv2.solvePnPRefineLM(points, pixels, *lens, turn, position)
    return Pose(Rotation.from_rotvec(turn.ravel()).as_matrix(), position.ravel())
