"""Whole commands, from their start to their end."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from grasp_bringup.speed import Timing
from grasp_bringup.speed.frames import SIZES, first_frames, resized
from grasp_core import saved_frame
from grasp_core.cell import load_cell
from grasp_core.errors import GraspError

_REPORTED = (10, 10_000)  # attempts


def time_commands(folder: Path) -> Iterator[Timing]:
    def timed(words: str, case: str, repeats: int = 1) -> Timing:
        seconds = [_run(words.split(), folder) for _ in range(repeats)]
        return Timing.of(f"grasp {words.split()[0]}", case, seconds)

    yield timed("--help", "", 3)
    cell = load_cell()
    (frame,) = first_frames(cell, 1)
    for size in SIZES[::2]:
        saved_frame.write(folder / "frame.npz", resized(frame, size), cell.workspace)
        yield timed("detect frame.npz", f"{size[0]} x {size[1]}", 3)
    for n in (1, 8):
        yield timed(f"trial --n {n} --out trial{n}", f"n = {n}")
    for count in _REPORTED:
        _stretch(folder / "trial8", folder / f"log{count}", count)
        yield timed(f"report log{count}", f"{count} attempts")


def _run(arguments: list[str], folder: Path) -> float:
    start, command = time.perf_counter(), [sys.executable, "-m", "grasp_bringup", *arguments]
    if (done := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode:
        raise GraspError(f"grasp {arguments[0]} failed. {done.stderr}")
    return time.perf_counter() - start


def _stretch(log: Path, copy: Path, attempts: int) -> None:
    """Repeats a log's one scene."""
    shutil.copytree(log, copy)
    header, *rows = (log / "attempts.csv").read_text().splitlines()
    scenes = (divmod(index, len(rows)) for index in range(attempts))
    lines = (f"{scene},{rows[row].partition(',')[2]}" for scene, row in scenes)
    (copy / "attempts.csv").write_text("\n".join([header, *lines]))
