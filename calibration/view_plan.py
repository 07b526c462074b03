"""Where to take the tool so that the camera sees the board from many sides."""

import numpy as np
from scipy.spatial.transform import Rotation

from grasp_core.frame import Intrinsics
from grasp_core.pose import Pose

MAX_SHIFT_M = 0.35  # of the flange, from the pose that was taught
MAX_TURN_RAD = np.radians(55)

_CANDIDATES = 400
_TILT_RAD = np.radians((12, 30))
_ROLL_RAD = np.radians(40)
_DISTANCE_FACTOR = (0.75, 1.05)
_OFF_AXIS = 0.3  # of the half image, for the board's centre
_BORDER = 0.04  # of the image, kept free of the board
_MIN_FACING = np.cos(np.radians(50))
_M_PER_RAD = 0.3  # weighs turns against shifts, when poses are compared


def plan_views(
    base_from_flange: Pose,
    camera_from_board: Pose,
    parent_from_camera: Pose,
    mount: str,
    board_size: tuple[float, float],
    intrinsics: Intrinsics,
) -> list[Pose]:
    """Flange poses around a first view, each as unlike those before it as can be.

    `parent_from_camera` may be rough. Its error only shifts the board in the image.
    """
    rng = np.random.default_rng(0)
    poses = []
    for _ in range(_CANDIDATES):
        wanted = _varied(camera_from_board, intrinsics, rng)
        # The motion that takes the board from where it is seen now to there, in the parent frame.
        motion = parent_from_camera @ wanted @ (parent_from_camera @ camera_from_board).inverse()
        pose = (
            base_from_flange @ motion.inverse() if mount == "wrist" else motion @ base_from_flange
        )
        near = np.linalg.norm(pose.position - base_from_flange.position) <= MAX_SHIFT_M
        if (
            near
            and pose.angle_to(base_from_flange) <= MAX_TURN_RAD
            and _shows(wanted, board_size, intrinsics)
        ):
            poses.append(pose)
    return _spread_out(poses, base_from_flange)


def _varied(camera_from_board: Pose, intrinsics: Intrinsics, rng: np.random.Generator) -> Pose:
    direction = rng.uniform(0, 2 * np.pi)
    tilt = rng.uniform(*_TILT_RAD) * np.array([np.cos(direction), np.sin(direction), 0])
    turn = Rotation.from_rotvec((0, 0, rng.uniform(-_ROLL_RAD, _ROLL_RAD))) * Rotation.from_rotvec(
        tilt
    )
    half_view = np.array([intrinsics.width / intrinsics.fx, intrinsics.height / intrinsics.fy]) / 2
    ray = np.append(rng.uniform(-_OFF_AXIS, _OFF_AXIS, 2) * half_view, 1)
    distance = camera_from_board.position[2] * rng.uniform(*_DISTANCE_FACTOR)
    return Pose(turn.as_matrix() @ camera_from_board.rotation, distance * ray)


def _shows(camera_from_board: Pose, size: tuple[float, float], intrinsics: Intrinsics) -> bool:
    corners = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)]) * (*size, 0) / 2
    across = intrinsics.project(camera_from_board.apply(corners)) / (
        intrinsics.width,
        intrinsics.height,
    )
    towards = -camera_from_board.position / np.linalg.norm(camera_from_board.position)
    facing = camera_from_board.rotation[:, 2] @ towards >= _MIN_FACING
    return bool(facing and (np.abs(across - 0.5) <= 0.5 - _BORDER).all())


def _spread_out(poses: list[Pose], first: Pose) -> list[Pose]:
    places = np.array([[*p.position, *(_M_PER_RAD * p.rotation.ravel())] for p in (first, *poses)])
    gaps, order = np.linalg.norm(places[1:] - places[0], axis=1), []
    for _ in poses:
        order.append(furthest := int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(places[1:] - places[1 + furthest], axis=1))
        gaps[furthest] = -1
    return [poses[index] for index in order]
