"""The calibration that a cell runs on."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.saved import load_calibration
from grasp_core.cell import Cell
from grasp_core.errors import InputError
from grasp_core.pose import Pose


def current_calibration(cell: Cell, link_from_optical: Pose) -> Pose:
    """The optical frame in the camera's parent: from the cell's calibration file, once there is
    one, and until then the cell file's rough pose. A simulated camera is exactly at that pose, so
    the nodes get it with the cell's calibration error, in a direction drawn from the seed."""
    if cell.calibration and Path(cell.calibration).exists():
        return _saved(cell, Path(cell.calibration), link_from_optical)
    if not cell.simulated:
        return cell.parent_from_camera
    directions = np.random.default_rng(cell.seed).normal(size=(2, 3))
    shift, turn = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    metres, radians = cell.simulation.calibration_error
    error = Pose(Rotation.from_rotvec(radians * turn).as_matrix(), metres * shift)
    return cell.parent_from_camera @ error


def _saved(cell: Cell, path: Path, link_from_optical: Pose) -> Pose:
    calibration = load_calibration(path)
    if calibration.intrinsics:
        raise InputError(
            f"{path} holds only with its refined intrinsics, which the camera does not publish. "
            "Give them to the camera's driver, then calibrate without refining."
        )
    frames: Mapping[str, Pose] = {
        cell.camera.optical_frame: Pose.identity(),
        cell.camera.link_frame: link_from_optical,
    }
    return calibration.parent_from_optical(cell.mount, cell.camera_parent, frames)
