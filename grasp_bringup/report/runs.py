"""Reading trial logs back, as they were written or as a spreadsheet saved them again."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

from grasp_core.errors import InputError
from grasp_core.files import read_bytes, read_json, validate
from grasp_execution.log import FORMAT_VERSION
from grasp_execution.stopwatch import Phase

MAX_TABLE_BYTES = 200_000_000

_MAX_JSON_BYTES = 1_000_000


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    scene: int


class Correction(_Row):
    attempt: int
    success: bool


class Scene(_Row):
    ending: str
    duration_s: float


class Attempt(Correction):
    outcome: str
    delivered: int
    lost: str
    aimed_at: str
    score: float
    picture: str
    phases: dict[Phase, float]

    @model_validator(mode="before")
    @classmethod
    def _gather_phases(cls, row: dict[str, str]) -> dict[str, Any]:
        return row | {"phases": {phase: row.get(f"{phase}_s", 0) for phase in Phase}}


class Setup(BaseModel):
    """The keys of a run's cell that tell it from other runs."""

    model_config = ConfigDict(frozen=True)

    detector: str
    weights: str | None
    target: str | None
    n: int
    objects: str
    layout: str
    robot: str
    gripper: str
    mount: str
    planner: str
    simulated: bool
    seed: int
    speed: dict[str, float]
    simulation: dict[str, Any]


@dataclass(frozen=True)
class Run:
    folder: Path
    setup: Setup
    status: str
    attempts: list[Attempt]  # with the operator's corrections
    scenes: list[Scene]


def find_runs(folders: Sequence[Path]) -> list[Run]:
    """Those in the folders and below them, each once."""
    found: list[Path] = []
    for folder in folders:
        if not (tables := sorted(folder.expanduser().resolve().rglob("attempts.csv"))):
            raise InputError(f"{folder} holds no trial log. Give the --out of a trial.")
        found += [table.parent for table in tables]
    return [_read_run(folder) for folder in dict.fromkeys(found)]


def _read_run(folder: Path) -> Run:
    settings, summary = (_read_facts(folder / f"{name}.json") for name in ("settings", "summary"))
    corrected = folder / "corrections.csv"
    corrections = _read_table(corrected, Correction) if corrected.exists() else []
    verdicts = {(each.scene, each.attempt): each.success for each in corrections}
    attempts = []
    for it in _read_table(folder / "attempts.csv", Attempt):
        success = verdicts.get((it.scene, it.attempt), it.success)
        changes = {"success": success, "delivered": int(success)}
        attempts.append(it if success == it.success else it.model_copy(update=changes))
    setup = validate(Setup, settings.get("cell"), folder / "settings.json")
    scenes = _read_table(folder / "scenes.csv", Scene)
    return Run(folder, setup, str(summary.get("status")), attempts, scenes)


def _read_facts(path: Path) -> dict[str, Any]:
    facts = read_json(path, _MAX_JSON_BYTES)
    if not isinstance(facts, dict) or facts.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path} is not of a trial log in format {FORMAT_VERSION}. Upgrade.")
    return facts


RowT = TypeVar("RowT", bound=_Row)


def _read_table(path: Path, kind: type[RowT]) -> list[RowT]:
    """The header is the first line that begins with `scene`, and what follows that word is the
    separator."""
    try:
        text = read_bytes(path, MAX_TABLE_BYTES).decode("utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8. Save it as that.") from None
    lines = io.StringIO(text, newline=None).readlines()
    bare = (line.lower().replace('"', "").replace(" ", "") for line in lines)
    heads = ((i, it[5]) for i, it in enumerate(bare) if it[:6] in ("scene,", "scene;", "scene\t"))
    if (head := next(heads, None)) is None:
        raise InputError(f"{path} has no header that begins with the column 'scene'.")
    table = csv.reader(lines[head[0] :], delimiter=head[1], skipinitialspace=True)
    names, rows = [name.strip().lower() for name in next(table)], []
    for cells in (cells for cells in table if "".join(cells).strip()):
        row = {name: _plain(name, it) for name, it in zip(names, cells, strict=False)}
        rows.append(validate(kind, row, f"{path}, line {head[0] + table.line_num}"))
    return rows


def _plain(column: str, cell: str) -> str:
    """Without the mark that keeps a formula text, or a spreadsheet's decimal comma."""
    if column == "score" or column.endswith("_s"):
        return cell.replace(",", ".").strip()
    return cell.strip().removeprefix("'")
