"""The table that the camera sees, against the cell's: one check of depth, TF and calibration."""

from dataclasses import replace

import numpy as np

from grasp_bringup.doctor.findings import BrokenLinkError, Finding
from grasp_core.cell import Cell
from grasp_core.frame import Frame
from grasp_core.pose import Array, Pose
from grasp_perception.support import map_support

_MIN_IN_VIEW = 0.05  # of the image, on the workspace's floor
_DOUBTFUL = (0.004, np.radians(1))  # height in metres, and tilt
_WRONG = (0.01, np.radians(2))

_MEND = (
    "Clear the table, and measure its top into the cell's table and workspace. If they are right, "
    "the camera has moved or its depth is off: calibrate again."
)


def judge_table(cell: Cell, frame: Frame, base_from_camera: Pose) -> Finding:
    floor = _workspace_floor(cell, frame, base_from_camera)
    if floor.mean() < _MIN_IN_VIEW:
        cause = "By its calibration, the camera does not look at the workspace."
        if cell.mount == "fixed":
            raise BrokenLinkError(cause, "Correct the cell's workspace, or calibrate again.")
        return Finding("warning", cause, "Jog the arm to a view pose, and run this again.")
    support = map_support(replace(frame, depth=frame.depth * floor))
    if support is None:
        raise BrokenLinkError("The camera sees no plane where the table should be.", _MEND)
    base_from_seen = base_from_camera @ support.table_from_camera.inverse()
    height = base_from_seen.position[2] - cell.table.max[2]
    tilt = np.arccos(base_from_seen.rotation[2, 2].clip(-1, 1))
    detail = (
        f"The camera sees the table {1000 * abs(height):.1f} mm "
        f"{'above' if height > 0 else 'below'} the cell's, tilted by {np.degrees(tilt):.1f}°."
    )
    if abs(height) > _WRONG[0] or tilt > _WRONG[1]:
        raise BrokenLinkError(detail, _MEND)
    if abs(height) > _DOUBTFUL[0] or tilt > _DOUBTFUL[1]:
        return Finding("warning", detail, _MEND)
    return Finding("sound", detail)


def _workspace_floor(cell: Cell, frame: Frame, base_from_camera: Pose) -> Array:
    """The pixels that should show it. Their depth has no say, since it is what is in doubt."""
    origin = base_from_camera.position
    rays = frame.intrinsics.ray_image() @ base_from_camera.rotation.T
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = (cell.table.max[2] - origin[2]) / rays[..., 2:]
        hits = origin[:2] + reach * rays[..., :2]
    inside = (reach > 0) & (hits >= cell.workspace.min[:2]) & (hits <= cell.workspace.max[:2])
    return inside.all(axis=-1)
