"""One table of every detector and both peers: rates, latency and picks per hour, in one run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from peers import GgCnn, GrConvNet
from peers.detectors import Peer, Unfiltered

from grasp_bringup.bench import run_benchmark
from grasp_bringup.speed.detectors import durations
from grasp_bringup.speed.frames import first_frames
from grasp_core import Frame
from grasp_core.cell import Cell, load_cell
from grasp_core.protocols import Detector
from grasp_core.writing import claim_folder
from grasp_execution.rates import in_words
from grasp_perception.registry import detector_of

PIPES = {"objects": "pipes", "layout": "scatter", "n": 4}
PARCELS = {"objects": "parcels", "layout": "stacked", "n": 8}


def unfiltered(kind: type[Peer], cell: Cell) -> Detector:
    return Unfiltered(kind(cell.gripper_model), cell.workspace)


@dataclass(frozen=True)
class Row:
    detector: str
    keys: dict[str, Any] = field(default_factory=dict)  # of the cell, where it needs other scenes
    make: Callable[[Cell], Detector] = detector_of


ROWS = {
    **{name: Row(name) for name in ("clutternet", "antipodal", "ppm", "centernet", "roi")},
    "ggcnn": Row("peers:GgCnn"),
    "ggcnn-unfiltered": Row("peers:GgCnn", make=partial(unfiltered, GgCnn)),
    "grconvnet": Row("peers:GrConvNet"),
    "grconvnet-unfiltered": Row("peers:GrConvNet", make=partial(unfiltered, GrConvNet)),
    "dope": Row("dope", PIPES),
    "antipodal-pipes": Row("antipodal", PIPES),
    "parcel": Row("parcel", PARCELS),
    "planar": Row("planar", PARCELS),
}


def median_ms(detect: Callable[[Frame], object], captured: Sequence[Frame]) -> float:
    return 1000 * float(np.median(durations(detect, captured)))


def main(
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"{', '.join(ROWS)} or module:Class.")
    ] = None,
    scenes: int = 50,
    seed: int = 0,
    objects: str = "household",
    layout: str = "pile",
    mount: str = "wrist",
    out: Annotated[Path | None, typer.Option(help="The logs' folder.")] = None,
) -> None:
    chosen = {name: ROWS.get(name) or Row(name) for name in rows or ROWS}
    usual = {"objects": objects, "layout": layout, "mount": mount, "scenes": scenes, "seed": seed}
    folder = claim_folder(out)
    print("| Detector | Scenes | Success | Completion | Latency (ms) | Picks per hour |")
    print("|---|---|---|---|---|---|")
    for name, row in chosen.items():
        cell = load_cell(detector=row.detector, planner="embedded", **usual | row.keys)
        latency = median_ms(row.make(cell).detect, first_frames(cell))
        summary = run_benchmark(cell, claim_folder(folder / name), lambda _: None, row.make)
        success = in_words(summary["successes"], summary["attempts"])
        completion = in_words(summary["delivered"], summary["objects"])
        figures = f"{success} | {completion} | {latency:.0f} | {summary['picks_per_hour']:.0f}"
        print(f"| {name} | {cell.objects}, {cell.layout} | {figures} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
