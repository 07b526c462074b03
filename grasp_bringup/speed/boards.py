"""Simulated views of a calibration board, to time things on."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from calibration.boards import parse_board
from calibration.detection import detect_board
from calibration.recording import Recording
from calibration.view_plan import plan_views
from grasp_core import Pose
from grasp_core.cell import Cell
from grasp_core.errors import UnreachableError
from grasp_execution.planners.ik import InverseKinematics
from grasp_sim.d435 import INTRINSICS
from grasp_sim.world import TICK_S, World


def flange_poses(cell: Cell) -> Iterator[Pose]:
    """For a wrist camera: those around the cell's first view, then around each of those."""
    assert cell.mounting.board
    size, camera = parse_board(cell.board).size, cell.parent_from_camera
    poses = [cell.views[0].pose @ cell.flange_from_tool.inverse()]
    for start in poses:
        seen = (start @ camera).inverse() @ cell.mounting.board.pose
        around = plan_views(start, seen, camera, "wrist", size, INTRINSICS)
        poses += around
        yield from around


def record(cell: Cell, folder: Path, views: int) -> None:
    """A folder for `grasp calibrate`."""
    recording, board = Recording(folder, INTRINSICS), parse_board(cell.board)
    solver, home, poses = InverseKinematics(cell), cell.arm_model.home, flange_poses(cell)
    with closing(World(cell, 0, [], with_board=True)) as world:
        while len(recording) < views:
            with suppress(UnreachableError):
                pose = next(poses)
                world.place_arm(solver.nearest(pose @ cell.flange_from_tool, np.array(home)), 0)
                world.wait(TICK_S)
                if detect_board(rgb := world.capture()[0], board):
                    recording.append(rgb, pose)
