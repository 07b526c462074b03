"""`grasp evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from grasp_bringup.commands.train import require_torch
from grasp_bringup.progress import progress_bar


def evaluate(
    folder: Annotated[Path, Argument(help="Cornell, Jacquard, VOC or synthetic images.")],
    detector: Annotated[str, Option(help="ppm, centernet or roi.")],
    weights: Annotated[Path | None, Option(help="An ONNX file or a run's folder.")] = None,
    split: Annotated[str | None, Option(help="Score five folds too: by object or image.")] = None,
    fold: Annotated[int | None, Option(help="Score only this fold, 0 to 4.")] = None,
    depth: Annotated[bool, Option(help="Use the images' depth, where they have any.")] = True,
    views: Annotated[int, Option(min=1, max=8, help="Turns and mirrors that vote on a grasp.")] = 8,
    out: Annotated[Path | None, Option(help="A new folder for the plot and the misses.")] = None,
    grad_cam: Annotated[bool, Option("--grad-cam", help="Draw attention there too.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score the best grasp in every image by the rectangle metric, and roi's boxes by mAP."""
    from grasp_core.errors import InputError
    from grasp_execution.log import claim_folder
    from grasp_learning import data
    from grasp_learning.evaluation import report
    from grasp_perception.learned.finder import networks_of

    if grad_cam:
        require_torch("Grad-CAM")
        if not out:
            raise InputError("Grad-CAM needs a folder for its pictures. Give --out.")
    networks, found = networks_of(detector, weights), data.read_folder(folder)
    examples = [example if depth else replace(example, depth=None) for example in found.examples]
    by: Any = split and split.strip().lower()
    if fold is not None:
        _, examples = data.split(examples, by or data.usual_split(examples), fold)
    out = out and claim_folder(out)
    with progress_bar("Images", len(examples)) as update:
        summary = report.score(networks, examples, by, views, out, lambda: update(advance=1))
    if out and grad_cam:
        report.draw_attention(networks, examples, out)
    summary["skipped_labels"] = found.skipped
    print(json.dumps(summary) if as_json else _as_text(summary))


def _as_text(summary: dict[str, Any]) -> str:
    lines = ["{images} images; {skipped_labels} labels skipped".format_map(summary)]
    if summary["accuracy"] is not None:
        low, high = summary["interval"]
        lines.append(f"Accuracy {summary['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%})")
        lines += [f"  fold {fold}: {value:.1%}" for fold, value in summary["folds"].items()]
    if "map" in summary:
        lines.append(f"mAP {summary['map']:.1%}")
        lines += [f"  {name}: {value:.1%}" for name, value in summary["average_precisions"].items()]
    return "\n".join(lines)
