"""What makes a set of views unfit to calibrate with, and the likely cause."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.closed_form import Mount, Start, parent_from_holder, robust_start
from calibration.uncertainty import Uncertainty
from grasp_core.errors import InputError
from grasp_core.pose import Array, Pose

MIN_VIEWS = 6
MIN_SPREAD_RAD = np.radians(2.0)  # standard deviation about the second axis
MAX_UNCERTAINTY = Uncertainty(0.010, np.radians(1.0))
# The closed form's misfit, as a share of the distance to the board.
MAX_START_MISFIT = 0.04
# A wrong square size is refused. A printer's error, which is smaller, is corrected.
MAX_SCALE_ERROR = 0.02
_STILL_M = 0.002
_MAX_REACH_M = 10.0
_MAX_FROM_TOOL_M = 0.4
# Another reading of the poses is named as the cause if it cuts the misfit by this factor.
_CONVINCING = 2.5
# How far towards its neighbour a pose is tried. Negative: the pose was read before the image.
_SHARES_OF_A_MOVE = (-0.2, -0.09, -0.04, -0.02, 0.02, 0.04, 0.09, 0.2)


class RefusedError(InputError):
    """A calibration that cannot be trusted. Nothing has been saved or changed."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"Calibration refused: {self.cause}"


def require_metres(base_from_tool: Array) -> None:
    reach = np.median(np.linalg.norm(base_from_tool[:, :3, 3], axis=1))
    if reach > _MAX_REACH_M:
        raise RefusedError(
            f"the tool is {reach:.0f} m from the base, so the poses are probably in millimetres. "
            "Give them in metres."
        )


def require_enough(count: int, total: int) -> None:
    if count < MIN_VIEWS:
        raise RefusedError(
            f"too few views: {count} of {total} samples show the board from a pose of their own, "
            f"and {MIN_VIEWS} are needed. Take 15 or more."
        )


def turns_from_mean(poses: Array) -> Array:
    """Rotation vectors (n, 3) from the mean orientation, along their principal axes in order."""
    rotations = Rotation.from_matrix(poses[:, :3, :3])
    turns = (rotations.mean().inv() * rotations).as_rotvec()
    return turns @ np.linalg.svd(turns - turns.mean(axis=0), full_matrices=False)[2].T


def require_rotation(base_from_tool: Array) -> None:
    """Two axes are needed, and no single view may be all that supplies the second."""
    turns = turns_from_mean(base_from_tool)
    if turns[:, 0].std() < MIN_SPREAD_RAD:
        raise RefusedError(
            "there is almost no rotation between the tool's poses, which leaves the camera's "
            "position open. Tilt the tool by 15 degrees or more, about two axes."
        )
    others = np.delete(base_from_tool, np.abs(turns[:, 1] - np.median(turns[:, 1])).argmax(), 0)
    if min(turns[:, 1].std(), turns_from_mean(others)[:, 1].std()) < MIN_SPREAD_RAD:
        raise RefusedError(
            "the tool's rotation is about one axis only, which leaves the camera's position along "
            "it open. Add several views tilted by 15 degrees or more about another axis."
        )


def require_plausible(start: Start, mount: Mount) -> None:
    """The other mounting with inverted poses fits perfectly; only the distances give it away."""
    from_tool, from_base = _distances(start, mount)
    if from_tool > max(from_base, _MAX_FROM_TOOL_M):
        thing = "camera" if mount == "wrist" else "board"
        raise RefusedError(
            f"the {thing} would be {from_tool:.2f} m from the tool. Probably the mounting is "
            f"{_other(mount)} and the poses are inverted too. Give the tool's pose in the base."
        )


def require_certain(uncertainty: Uncertainty) -> None:
    limit = MAX_UNCERTAINTY
    if not (uncertainty.position <= limit.position and uncertainty.rotation <= limit.rotation):
        raise RefusedError(
            f"the views fix the camera only to {uncertainty}; the limit is "
            f"{limit.position * 1000:g} mm and {np.degrees(limit.rotation):g} degree. Take more "
            "views, closer and with larger tilts, and none while the arm is moving."
        )


def misread_poses(
    base_from_tool: Array, shown: Array, seen: Array, symmetries: Array, mount: Mount
) -> str | None:
    """The cause, if reading the arm's poses another way makes them agree with the camera's.

    `seen` holds `camera_from_board` for the rows `shown` of `base_from_tool`.
    """

    def fit(poses: Array, rows: Array = shown) -> Start:
        there = (rows >= 0) & (rows < len(poses))
        return robust_start(parent_from_holder(poses[rows[there]], mount), seen[there], symmetries)

    shift, tilt = (np.linalg.norm(seen[:, :3, column].std(axis=0)) for column in (3, 2))
    if shift < _STILL_M and tilt < MIN_SPREAD_RAD / 2:
        return (
            "the board looks the same in every image. Either the images are stale, or the arm "
            "moves neither the camera nor the board, or both."
        )
    limit = min(MAX_START_MISFIT, fit(base_from_tool).misfit / _CONVINCING)
    misfit, cause = min(_readings(fit, base_from_tool, shown, mount))
    return cause if misfit < limit else None


def _readings(
    fit: Callable[..., Start], poses: Array, shown: Array, mount: Mount
) -> Iterator[tuple[float, str]]:
    """The misfit under each common mistake, and what to say of it."""
    inverted = fit(np.linalg.inv(poses))
    # Inverting the poses and changing the mounting are the same thing to the equations.
    from_tool, from_base = _distances(inverted, mount)
    if from_tool > from_base:
        cause = f"the mounting looks wrong: the views fit '{_other(mount)}', not '{mount}'."
    else:
        cause = "the robot poses look inverted. Give the tool's pose in the base frame."
    yield inverted.misfit, cause

    reordered = poses.copy()
    quaternions = Rotation.from_matrix(poses[:, :3, :3]).as_quat()
    reordered[:, :3, :3] = Rotation.from_quat(np.roll(quaternions, -1, axis=1)).as_matrix()
    cause = "the quaternions look to be in w, x, y, z order. Give them as x, y, z, w."
    yield fit(reordered).misfit, cause
    yield fit(np.linalg.inv(reordered)).misfit, f"{cause} Then check the mounting."

    cause = "the samples were taken while the arm was moving. Let it come to rest first."
    for neighbours in (np.vstack([poses[:1], poses[:-1]]), np.vstack([poses[1:], poses[-1:]])):
        ways = list(
            zip(map(Pose.from_matrix, poses), map(Pose.from_matrix, neighbours), strict=True)
        )
        for share in _SHARES_OF_A_MOVE:
            between = [here.interpolate(there, share).as_matrix() for here, there in ways]
            yield fit(np.array(between)).misfit, cause

    out_of_step = "the poses are out of step with the images"
    yield fit(poses[::-1]).misfit, f"{out_of_step}: they fit in reverse order."
    for shift in (-2, -1, 1, 2):
        pose = f"the pose {abs(shift)} {'later' if shift > 0 else 'earlier'} in the table"
        cause = f"{out_of_step}: the images fit {pose}. Pair each with the pose it was taken at."
        yield fit(poses, shown + shift).misfit, cause
    for shift in (-1, 1):
        for share in (0.25, 0.4, 0.55, 0.7):
            late = np.arange(len(shown)) >= share * len(shown)
            cause = f"{out_of_step} from part of the way down. Look for a lost or doubled row."
            # Counted against, so that it wins only where shifting all the rows does not do.
            yield 1.5 * fit(poses, shown + shift * late).misfit, cause


def _distances(start: Start, mount: Mount) -> tuple[float, float]:
    """From the tool to what it carries, and from the base to what stands still."""
    camera = float(np.linalg.norm(start.parent_from_camera[:3, 3]))
    board = float(np.linalg.norm(start.holder_from_board[:3, 3]))
    return (camera, board) if mount == "wrist" else (board, camera)


def _other(mount: Mount) -> Mount:
    return "fixed" if mount == "wrist" else "wrist"
