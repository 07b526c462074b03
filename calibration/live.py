"""Calibrating a running cell. Each public method is a service, and returns its answer."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Protocol

import numpy as np

from calibration.boards import parse_board
from calibration.check import check
from calibration.detection import board_seen_instead, detect_board
from calibration.picture import picture_png
from calibration.recording import Recording, read_recording
from calibration.refusals import RefusedError
from calibration.saved import Calibration, save_calibration
from calibration.solver import Solution, solve
from calibration.view_plan import plan_views
from calibration.views import locate_board
from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_core.frame import Frame
from grasp_core.pose import Pose
from grasp_core.robot import FLANGE
from grasp_core.writing import write_keeping_earlier

CALIBRATION_VIEWS = 20
CHECK_VIEWS = 10

_MAX_TRIED = 80
_MAX_BLIND_MOVES = 4  # in a row, without seeing the board


class Rig(Protocol):
    def sample(self) -> tuple[Frame, Pose]:
        """A new frame and `base_from_flange`, once the arm has come to rest."""

    def can_move(self) -> bool: ...

    def move(self, base_from_tool: Pose) -> None:
        """Through the executor and its gate. Raises UnreachableError if nothing has moved."""


class LiveCalibration:
    def __init__(
        self,
        cell: Cell,
        rig: Rig,
        folder: Path,
        current: Callable[[], Pose],
        adopt: Callable[[Pose], None],
    ) -> None:
        """`current` gives the calibration in use, and `adopt` replaces it."""
        self._cell, self._rig, self._folder = cell, rig, folder
        self._current, self._adopt = current, adopt
        self._board = parse_board(cell.board)
        self._recording: Recording | None = None
        self._solution: Solution | None = None

    def calibrate(self) -> str:
        self._tour(CALIBRATION_VIEWS)
        return f"{self.solve()} {self.save()}"

    def check(self) -> str:
        """Takes its own views or, where nothing moves the arm, uses those captured by hand."""
        if self._rig.can_move():
            self._tour(CHECK_VIEWS)
        samples, intrinsics = read_recording(self._samples().folder, self._board)
        result = check(samples, self._board, intrinsics, self._cell.mount, self._current())
        self._end_set()
        if result.moved:
            raise InputError(str(result))
        return str(result)

    def capture(self) -> str:
        frame, base_from_flange = self._rig.sample()
        self._locate(frame)
        recording = self._keep(frame, base_from_flange)
        return f"{len(recording)} samples are in {recording.folder}."

    def undo(self) -> str:
        name, self._solution = self._samples().undo(), None
        return f"Took back {name}. {len(self._samples())} samples are left."

    def solve(self) -> str:
        self._solution = None
        samples, intrinsics = read_recording(self._samples().folder, self._board)
        self._solution = solution = solve(samples, self._board, intrinsics, self._cell.mount)
        pose, before = solution.parent_from_camera, self._current()
        shift = 1000 * np.linalg.norm(pose.position - before.position)
        sentences = [
            f"Solved from {len(solution.used)} views to {solution.uncertainty} (95%), with "
            f"{solution.holdout_px:.2f} px on left-out views.",
            f"It is {shift:.1f} mm and {np.degrees(pose.angle_to(before)):.2f} degrees from the "
            "calibration in use until now.",
            *(f"Rejected {name}: {reason}." for name, reason in solution.rejected.items()),
            *solution.warnings,
        ]
        return " ".join(sentences)

    def save(self) -> str:
        if self._solution is None:
            raise InputError("There is no solution for these samples. Call solve first.")
        cell = self._cell
        path = Path(cell.calibration or self._folder / "calibration.yaml")
        calibration = Calibration.of(
            self._solution,
            base_frame=cell.arm_model.base_frame,
            tool_frame=FLANGE,
            optical_frame=cell.camera.optical_frame,
        )
        kept = save_calibration(calibration, path)
        self._adopt(self._solution.parent_from_camera)
        write_keeping_earlier(self._samples().folder / "residuals.png", picture_png(self._solution))
        self._end_set()
        return f"Saved {path}, and updated TF." + (f" The earlier file is {kept}." if kept else "")

    def _tour(self, views: int) -> None:
        cell, rig = self._cell, self._rig
        if not rig.can_move():
            raise InputError("No executor takes goals. Move the arm by hand, and call capture.")
        if cell.mounting.board_view:
            rig.move(cell.mounting.board_view.pose)
        frame, taught = rig.sample()
        camera_from_board = self._locate(frame)
        self._end_set()
        recording, blind = self._keep(frame, taught), 0
        poses = plan_views(
            taught,
            camera_from_board,
            self._current(),
            cell.mount,
            self._board.size,
            frame.intrinsics,
        )
        for pose in poses[:_MAX_TRIED]:
            if len(recording) == views or blind == _MAX_BLIND_MOVES:
                break
            with suppress(UnreachableError):
                rig.move(pose @ cell.flange_from_tool)
                frame, base_from_flange = rig.sample()
                blind = 0 if detect_board(frame.rgb, self._board) else blind + 1
                if not blind:
                    self._keep(frame, base_from_flange)
        with suppress(UnreachableError):
            rig.move(taught @ cell.flange_from_tool)
        if blind == _MAX_BLIND_MOVES:
            raise RefusedError(
                "the board keeps leaving the image. Check the cell's mount and camera pose."
            )

    def _end_set(self) -> None:
        """The camera may move after this, so later samples must not join these."""
        self._recording = self._solution = None

    def _locate(self, frame: Frame) -> Pose:
        corners = detect_board(frame.rgb, self._board)
        if corners and (pose := locate_board(corners, self._board, frame.intrinsics)):
            return pose
        if (other := board_seen_instead([frame.rgb], self._board)) and other != self._board:
            raise RefusedError(f"the image shows {other}, but the cell names {self._board}.")
        raise RefusedError(f"the board {self._board} is not seen. Bring it into view.")

    def _keep(self, frame: Frame, base_from_flange: Pose) -> Recording:
        if self._recording is None:
            folders = (self._folder / f"samples-{number}" for number in count(1))
            self._recording = Recording(
                next(f for f in folders if not f.exists()), frame.intrinsics
            )
        self._recording.append(frame.rgb, base_from_flange)
        self._solution = None
        return self._recording

    def _samples(self) -> Recording:
        if self._recording is None:
            raise InputError("There are no samples yet. Call capture or calibrate.")
        return self._recording
