"""Whole commands, from their start to their end."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from grasp_bringup.speed import Timing, seconds_of
from grasp_bringup.speed.boards import record
from grasp_bringup.speed.frames import SIZES, first_frames, resized
from grasp_core import saved_frame
from grasp_core.cell import MAX_OBJECTS, load_cell
from grasp_core.errors import GraspError, UnknownNameError
from grasp_core.image_files import write_picture

_VIEWS = (10, 30, 300)
_ATTEMPTS = (10, 1000, 10_000)
_SCENES = (2, 20)

Runs = Iterator[tuple[str, str]]  # a command's words, and what sets this run of it apart


def timings(folder: Path, *only: str) -> Iterator[Timing]:
    for name in set(only) - _SUBJECTS.keys():
        raise UnknownNameError("subject", name, _SUBJECTS)
    for name in only or _SUBJECTS:
        for words, case in _SUBJECTS[name](folder):
            seconds = seconds_of(partial(_grasp, words, folder))
            yield Timing.of(f"grasp {words.split()[0]}", case, [seconds])


def _start(folder: Path) -> Runs:
    yield from ((words, "") for words in ("--help", "board", "doctor"))


def _frames(folder: Path) -> Runs:
    cell = load_cell()
    (frame,) = first_frames(cell, 1)
    for width, height in SIZES:
        shown = resized(frame, (width, height))
        saved_frame.write(folder / "frame.npz", shown, cell.workspace)
        write_picture(folder / "frame.png", shown.rgb)
        for words in ("detect frame.npz", "rectangles frame.png"):
            yield words, f"{width} x {height}"


def _trials(folder: Path) -> Runs:
    for n in (1, 8, MAX_OBJECTS):
        yield f"trial --n {n}", f"n = {n}"
    for scenes in _SCENES:
        yield f"bench clutter --scenes {scenes}", f"clutter, {scenes} scenes"


def _calibrations(folder: Path) -> Runs:
    cell = load_cell()
    for views in _VIEWS:
        record(cell, folder / "views", views)
        yield f"calibrate views --mount wrist --board {cell.board}", f"{views} views"
    yield "calibrate --live", "live"


def _reports(folder: Path) -> Runs:
    """Of one scene, over and over."""
    _grasp("bench clutter --out scene", folder)
    header, *rows = (folder / "scene/attempts.csv").read_text().splitlines()
    for count in _ATTEMPTS:
        log = shutil.copytree(folder / "scene", folder / f"log{count}")
        scenes = (divmod(index, len(rows)) for index in range(count))
        lines = (f"{scene},{rows[row].partition(',')[2]}" for scene, row in scenes)
        (log / "attempts.csv").write_text("\n".join([header, *lines]))
        yield f"report {log.name}", f"{count} attempts"


def _learning(folder: Path) -> Runs:
    for scenes in _SCENES:
        case, pictures = f"{scenes} scenes", f"pictures{scenes}"
        yield f"collect tries{scenes} --scenes {scenes}", case
        yield f"synthesize {pictures} --scenes {scenes}", case
        yield f"evaluate {pictures} --detector ppm", f"ppm, {case}"
        if find_spec("torch"):
            words = f"train ppm {pictures} --init shipped --epochs 1 --out run{scenes}"
            yield words, f"ppm, one epoch of {case}"


def _grasp(words: str, folder: Path) -> None:
    command = [sys.executable, "-m", "grasp_bringup", *words.split()]
    if (done := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode:
        raise GraspError(f"grasp {words} failed. {done.stderr or done.stdout}")


_SUBJECTS: dict[str, Callable[[Path], Runs]] = {
    "start": _start,
    "frames": _frames,
    "trials": _trials,
    "calibrations": _calibrations,
    "reports": _reports,
    "learning": _learning,
}
