"""Frame in to filtered grasps out, from Python."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from grasp_bringup.speed import Timing, seconds_of
from grasp_bringup.speed.frames import SIZES, first_frames, resized
from grasp_core import Frame
from grasp_core.cell import load_cell
from grasp_perception import load_detector

_OBJECTS = dict.fromkeys(("clutternet", "antipodal", "ppm", "centernet"), "household") | {
    "roi": "tools",
    "dope": "pipes",
    "parcel": "parcels",
    "planar": "parcels",
}


def durations(detect: Callable[[Frame], object], frames: Sequence[Frame]) -> list[float]:
    """Of two rounds, after one that warms it up."""
    return [seconds_of(partial(detect, frame)) for frame in 3 * list(frames)][len(frames) :]


def timings(_: Path, *names: str) -> Iterator[Timing]:
    frames_of = cache(lambda objects, n: first_frames(load_cell(objects=objects, n=n)))
    for name in names or _OBJECTS:
        cell = load_cell(objects=_OBJECTS.get(name, "household"))
        detect = load_detector(name, cell.gripper, cell.workspace).detect
        most = 12 if cell.layout == "stacked" else 30
        for n, size in ((1, SIZES[1]), *((8, size) for size in SIZES), (most, SIZES[1])):
            frames = [resized(frame, size) for frame in frames_of(cell.objects, n)]
            yield Timing.of(name, f"n = {n}, {size[0]} x {size[1]}", durations(detect, frames))
        bare = [replace(frame, base_from_camera=None) for frame in frames_of(cell.objects, 8)]
        detect = load_detector(name, cell.gripper).detect
        yield Timing.of(name, "n = 8, no pose or workspace", durations(detect, bare))
