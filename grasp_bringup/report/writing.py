"""The report's two files."""

import base64
import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from joblib import Parallel, delayed
from PIL import Image

from grasp_bringup.report.groups import Group, comparisons
from grasp_core.errors import InputError
from grasp_core.tables import as_cell
from grasp_execution.stopwatch import Phase

_THUMBNAIL_PX = (320, 240)
_QUALITY = 60


def summaries(groups: Sequence[Group]) -> list[dict[str, Any]]:
    """A flat row for each group."""
    rows = []
    for group in groups:
        row = {
            "name": group.name,
            **group.setup.model_dump(exclude={"seed", "speed", "simulation"}),
        }
        row["stopped"] = "; ".join(group.stops)
        row["object_set"] = row.pop("objects")
        for key, value in group.summary.items():
            stem = key.removesuffix("_interval")
            row |= (
                {key: value} if stem == key else {f"{stem}_low": value[0], f"{stem}_high": value[1]}
            )
        rows.append(row | {f"{phase}_s": seconds for phase, seconds in group.phases.items()})
    return rows


def write_report(groups: Sequence[Group], page: Path) -> Path:
    """Returns the table's file, which is beside the page."""
    table = page.with_suffix(".csv")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError("End the report's name with .html.")
    for path in filter(Path.exists, (page, table)):
        raise InputError(
            f"{path} is already there, and nothing is overwritten. Name another --out."
        )
    pages = Environment(
        loader=PackageLoader("grasp_bringup", "report"), autoescape=True, undefined=StrictUndefined
    )
    parts = pages.get_template("page.html").generate(
        groups=groups, comparisons=list(comparisons(groups)), phases=Phase, pictures=_thumbnails
    )
    rows = summaries(groups)
    try:
        with page.open("w", encoding="utf-8") as file:
            file.writelines(parts)
        with table.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0], *(map(as_cell, row.values()) for row in rows)])
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or page}: {error.strerror}.") from None
    return table


def _thumbnails(folder: Path, attempts: Sequence[Any]) -> Any:
    """Each attempt with its picture as an address that holds it, or "" if that is missing."""
    parallel = Parallel(-1, prefer="threads", return_as="generator", batch_size=32)
    names = (Path(attempt.picture).name for attempt in attempts)
    shrink = delayed(partial(_thumbnail, folder / "pictures"))
    return zip(attempts, parallel(map(shrink, names)), strict=True)


def _thumbnail(folder: Path, name: str) -> str:
    with suppress(OSError), Image.open(folder / name) as image:
        image.thumbnail(_THUMBNAIL_PX, reducing_gap=1)
        image.convert("RGB").save(content := io.BytesIO(), "JPEG", quality=_QUALITY)
        return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
    return ""
