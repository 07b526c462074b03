"""The trial log: a folder of two flat tables, a summary, the settings and the pictures."""

import csv
import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from PIL import Image

from grasp_core import saved_frame
from grasp_core.cell import Cell
from grasp_core.errors import GraspError, InputError
from grasp_core.frame import Frame
from grasp_core.grasp import Grasp
from grasp_core.pose import Array
from grasp_core.protocols import Verdict
from grasp_core.tables import as_cell
from grasp_core.writing import write_atomically
from grasp_execution.pick import Outcome
from grasp_execution.planners import planner_name
from grasp_execution.rates import Tally
from grasp_execution.stopwatch import Phase

FORMAT_VERSION = 1

_ATTEMPT_COLUMNS = (
    "scene attempt success outcome delivered objects lost score opening width "
    "x y z qx qy qz qw label stamp duration_s picture aimed_at frame"
)
_SCENE_COLUMNS = "scene n ending duration_s"


@dataclass(frozen=True)
class Attempt:
    scene: int
    number: int
    grasp: Grasp  # in the base frame
    outcome: Outcome
    verdict: Verdict
    durations: Mapping[Phase, float]
    frame: Frame | None = None  # kept of a failure, to be replayed


@dataclass(frozen=True)
class SceneResult:
    scene: int
    ending: str
    duration: float


class Recorder(Protocol):
    def begin_scene(self, scene: int) -> None: ...

    def add_attempt(self, attempt: Attempt, picture: Array) -> None: ...

    def end_scene(self, result: SceneResult) -> None: ...


def read_summary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "summary.json").read_bytes())


def note_stop(folder: Path, reason: str) -> None:
    """Records why a run stopped, when its executor could not know or could not say."""
    if (folder / "summary.json").exists():
        _write_json(folder / "summary.json", read_summary(folder) | {"status": reason})


class TrialLog:
    """Each call returns with its part on disk, and the summary up to date."""

    def __init__(self, folder: Path, cell: Cell) -> None:
        self._folder, self._cell = folder, cell
        self._tally, self._start = Tally(), time.monotonic()
        self._last: tuple[Attempt, bool] | None = None  # and whether it now counts as a success
        self._claimed = 0  # deliveries in this scene
        self._endings: dict[str, dict[str, Any]] = {}
        try:
            (folder / "pictures").mkdir(parents=True)
        except FileExistsError:
            raise InputError(f"{folder} holds another run's log. Name another.") from None
        _write_json(
            folder / "settings.json",
            {"cell": cell.model_dump(mode="json") | {"planner": planner_name(cell)}},
        )
        self._append("attempts.csv", [*_ATTEMPT_COLUMNS.split(), *(f"{it}_s" for it in Phase)])
        if not cell.simulated:
            self._append("corrections.csv", ["scene", "attempt", "success"])
        self._append("scenes.csv", _SCENE_COLUMNS.split())
        self.summarise()

    def begin_scene(self, scene: int) -> None:
        self._tally.objects += self._cell.n
        self._claimed, self._last = 0, None
        self.summarise()

    def add_attempt(self, attempt: Attempt, picture: Array) -> None:
        grasp, verdict, tally = attempt.grasp, attempt.verdict, self._tally
        stem = f"pictures/{attempt.scene:03d}-{attempt.number:02d}"
        name, frame = f"{stem}.jpg", stem + saved_frame.SUFFIX if attempt.frame else ""
        if attempt.frame:
            saved_frame.write(self._folder / frame, attempt.frame, self._cell.workspace)
        Image.fromarray(picture).save(self._folder / name, quality=85)
        self._append(
            "attempts.csv",
            [
                *(attempt.scene, attempt.number, int(verdict.success), attempt.outcome),
                *(len(verdict.delivered), " ".join(verdict.delivered), " ".join(verdict.lost)),
                *(grasp.score, grasp.opening, grasp.width),
                *grasp.pose.position,
                *grasp.pose.quaternion,
                *(grasp.label, grasp.stamp, sum(attempt.durations.values(), 0.0), name),
                *(verdict.aimed_at, frame),
                *(attempt.durations.get(phase, 0.0) for phase in Phase),
            ],
        )
        self._last = (attempt, verdict.success)
        tally.attempts += 1
        tally.successes += verdict.success
        self._count_delivered(len(verdict.delivered))
        tally.lost += len(verdict.lost)
        tally.multiple_picks += len(verdict.delivered) > 1
        tally.faults += attempt.outcome == Outcome.FAULT
        self.summarise()

    def correct_last(self, success: bool) -> str:
        """The attempt's own row stays as it was written. The summary follows the correction."""
        if self._last is None:
            raise InputError("This scene has no attempt to correct yet.")
        attempt, counted = self._last
        self._append("corrections.csv", [attempt.scene, attempt.number, int(success)])
        self._tally.successes += success - counted
        self._count_delivered(success - counted)
        self._last = (attempt, success)
        self.summarise()
        word = "success" if success else "failure"
        return f"Attempt {attempt.number} of scene {attempt.scene} counts as a {word}."

    def end_scene(self, result: SceneResult) -> None:
        self._append("scenes.csv", [result.scene, self._cell.n, result.ending, result.duration])
        kind, _, detail = result.ending.partition(": ")
        self._endings.setdefault(kind, {"scenes": 0, "first": detail})["scenes"] += 1
        self._tally.scenes += 1
        self._tally.cell_s += result.duration
        self.summarise()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Puts the reason in the summary if the run stops early."""
        try:
            yield
        except BaseException as error:
            reason = str(error) if isinstance(error, GraspError) else repr(error)
            self.summarise("Interrupted." if isinstance(error, KeyboardInterrupt) else reason)
            raise

    def summarise(self, status: str = "unfinished") -> dict[str, Any]:
        """`status` is "finished", or the reason why the run stopped."""
        summary = {
            **self._tally.summary(),
            "endings": self._endings,
            "wall_s": time.monotonic() - self._start,
            "simulated": self._cell.simulated,
            "status": status,
            "log": str(self._folder),
        }
        _write_json(self._folder / "summary.json", summary)
        return summary

    def _count_delivered(self, more: int) -> None:
        """A gripper without feedback claims every attempt, but a scene has only n objects."""
        before, self._claimed = self._claimed, self._claimed + more
        self._tally.delivered += min(self._claimed, self._cell.n) - min(before, self._cell.n)

    def _append(self, name: str, row: Sequence[object]) -> None:
        with (self._folder / name).open("a", newline="", encoding="utf-8") as file:
            csv.writer(file).writerow(as_cell(value) for value in row)
            file.flush()
            os.fsync(file.fileno())


def _write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **content}, indent=2)
    write_atomically(path, text.encode() + b"\n")
