import json

import numpy as np

from calibration.boards import parse_board
from calibration.recording import read_recording
from calibration.solver import solve
from grasp_bringup.speed.boards import record
from grasp_core.cell import load_cell


def test_every_size_of_frame_gets_a_row(grasp):
    rows = json.loads(grasp("bench", "commands", "frames", "--json").stdout)["timings"]
    assert [(row["what"], row["case"]) for row in rows] == [
        (f"grasp {command}", size)
        for size in ("424 x 240", "640 x 480", "1280 x 720")
        for command in ("detect", "rectangles")
    ]
    assert "Choose from: calibrations" in grasp("bench", "commands", "frame").stderr


def test_the_views_that_calibration_is_timed_on_give_the_true_pose(tmp_path):
    cell = load_cell()
    record(cell, tmp_path, 10)
    samples, intrinsics = read_recording(tmp_path, board := parse_board(cell.board))
    found = solve(samples, board, intrinsics, "wrist").parent_from_camera
    assert len(samples) == 10
    assert np.linalg.norm(found.position - cell.parent_from_camera.position) < 0.001
