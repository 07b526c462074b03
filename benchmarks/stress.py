"""Success against depth noise, calibration error and n, and how true the scores were.

`python benchmarks/stress.py docs/stress.png` prints the table and draws the curves.
"""

import csv
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from compare import rate
from matplotlib.figure import Figure

from grasp_bringup.bench import run_benchmark
from grasp_core.cell import load_cell
from grasp_core.writing import claim_folder
from grasp_learning.evaluation import chances

# Each curve's values, of which the protocol's own is the first, and the cell's keys for one.
CURVES = {
    "depth noise, times a D435's": ((1, 2, 4), lambda k: {"simulation": {"depth_noise": k}}),
    "calibration error, in mm and tenths of a degree": (
        (1, 2, 4),
        lambda k: {"simulation": {"calibration_error": (0.001 * k, np.radians(0.1 * k))}},
    ),
    "objects": ((8, 2, 14, 20), lambda n: {"n": n}),
}


def main(
    picture: Path,
    detector: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    objects: Annotated[int, typer.Option(help="In all the scenes of one point.")] = 240,
    logs: Annotated[
        list[Path] | None, typer.Option(help="More runs of the first detector.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The logs' folder.")] = None,
) -> None:
    folder, names = claim_folder(out), detector or ["clutternet", "antipodal"]
    figure = Figure(figsize=(14, 3.5), layout="constrained")
    *panels, last = figure.subplots(1, len(CURVES) + 1)
    print("| Detector | Varied | Value | Success | Completion |\n|---|---|---|---|---|")
    for name in names:
        usual = run(name, {}, objects, folder / f"{name}-usual")
        for number, (title, ((first, *values), keys)) in enumerate(CURVES.items()):
            runs = {
                it: run(name, keys(it), objects, folder / f"{name}-{number}-{it}") for it in values
            }
            points = dict(sorted({first: usual, **runs}.items()))
            for value, it in points.items():
                success = rate(it, "success", "successes", "attempts")
                completion = rate(it, "completion", "delivered", "objects")
                print(f"| {name} | {title} | {value} | {success} | {completion} |", flush=True)
            rates = np.array([it["success_rate"] for it in points.values()])
            errors = np.abs(
                np.transpose([it["success_interval"] for it in points.values()]) - rates
            )
            panels[number].errorbar([*points], rates, errors, fmt=".-", capsize=3, label=name)
            panels[number].set(xlabel=title, ylabel="success rate", xticks=[*points])
    panels[0].legend()

    fair = [folder / f"{names[0]}-usual", *folder.glob(f"{names[0]}-2-*"), *(logs or ())]
    rows = [
        row for it in fair for row in csv.DictReader((it / "attempts.csv").read_text().splitlines())
    ]
    scores, successes = np.array([(float(row["score"]), int(row["success"])) for row in rows]).T
    chances.draw(last, bands := chances.reliability(scores, successes), f"{len(rows)} attempts")
    for band in bands:
        print("Score {score:.3f}: {rate:.1%} of {count} succeeded".format_map(band))
    figure.savefig(picture, dpi=80)


def run(detector: str, keys: dict[str, Any], objects: int, folder: Path) -> dict[str, Any]:
    scenes = objects // keys.get("n", 8)
    cell = load_cell(detector=detector, planner="embedded", mount="fixed", scenes=scenes, **keys)
    return run_benchmark(cell, claim_folder(folder), lambda _: None)


if __name__ == "__main__":
    typer.run(main)
