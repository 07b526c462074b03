"""Reading trial logs back, as they were written or as a spreadsheet saved them again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, zip_longest
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

from grasp_core.errors import InputError
from grasp_core.files import AnyCase, read_json, validate
from grasp_core.tables import as_number, read_rows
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
    outcome: Annotated[str, AnyCase]
    delivered: int
    lost: str
    aimed_at: str
    score: float
    picture: str
    phases: dict[Phase, float]

    @model_validator(mode="before")
    @classmethod
    def _gather_phases(cls, row: dict[str, str]) -> dict[str, Any]:
        return row | {"phases": {phase: row.get(f"{phase}_s") for phase in Phase}}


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
    """Its header is the first row with a column `scene`."""
    rows = dropwhile(
        lambda row: "scene" not in map(str.lower, row.cells), read_rows(path, MAX_TABLE_BYTES)
    )
    if (header := next(rows, None)) is None:
        raise InputError(f"{path} has no header with the column 'scene'.")
    names = ["_".join(cell.lower().split()) for cell in header.cells]
    table = []
    for line, cells in rows:
        if len(cells) > len(names):
            raise InputError(
                f"{path}, line {line}: expected {len(names)} cells, found {len(cells)}."
            )
        table.append(validate(kind, _by_name(names, cells), f"{path}, line {line}"))
    return table


def _by_name(names: list[str], cells: list[str]) -> dict[str, object]:
    """With a spreadsheet's numbers read, and without the mark that keeps a formula text."""
    row: dict[str, object] = {}
    for name, cell in zip_longest(names, cells, fillvalue=""):
        number = as_number(cell) if name in ("score", "success") or name.endswith("_s") else None
        row[name] = cell.removeprefix("'") if number is None else number
    return row
