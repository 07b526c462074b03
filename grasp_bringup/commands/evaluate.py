"""`grasp evaluate`."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from grasp_bringup.commands.needs import require_torch
from grasp_bringup.commands.options import AsJson, Weights
from grasp_bringup.progress import progress_bar


def evaluate(
    folder: Annotated[Path, Argument(help="Cornell, Jacquard, VOC, synthetic images or tries.")],
    detector: Annotated[str, Option(help="clutternet, ppm, centernet, roi, dope or parcel.")],
    weights: Weights = None,
    split: Annotated[str | None, Option(help="Score five folds too: by object or image.")] = None,
    fold: Annotated[int | None, Option(help="Score only this fold, 0 to 4.")] = None,
    depth: Annotated[bool, Option(help="Use the images' depth, where they have any.")] = True,
    views: Annotated[int, Option(min=1, max=8, help="Turns and mirrors that vote on a grasp.")] = 8,
    close_up: Annotated[
        bool, Option(help="For dope: take the second look, or EPnP's pose.")
    ] = True,
    out: Annotated[Path | None, Option(help="A new folder for the plot and the misses.")] = None,
    grad_cam: Annotated[bool, Option("--grad-cam", help="Draw attention there too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score a learned detector on labelled data: its rectangles, boxes, poses or chances."""
    from grasp_core.errors import InputError, UnknownNameError
    from grasp_core.writing import claim_folder
    from grasp_learning import data
    from grasp_learning.evaluation import chances, parcels, poses, report
    from grasp_perception.learned.weights import NETWORKS, load_networks
    from grasp_perception.poses.finder import PoseFinder

    if (name := detector.strip().lower()) not in NETWORKS:
        raise UnknownNameError("learned detector", detector, NETWORKS)
    if name in ("clutternet", "dope", "parcel") and (grad_cam or (split and fold is None)):
        raise InputError("Grad-CAM and five folds' scores are for ppm, centernet and roi.")
    if grad_cam:
        require_torch("Grad-CAM")
        if not out:
            raise InputError("Grad-CAM needs a folder for its pictures. Give --out.")
    networks, found = load_networks(NETWORKS[name], weights), data.read_folder(folder)
    examples = [example if depth else replace(example, depth=None) for example in found.examples]
    by: Any = split and split.strip().lower()
    if fold is not None:
        _, examples = data.split(examples, by or data.usual_split(examples), fold)
    out = out and claim_folder(out)
    with progress_bar("Images", len(examples)) as update:
        on_image = partial(update, advance=1)
        if name == "dope":
            finder = PoseFinder(*networks[: 2 if close_up else 1])
            summary, as_text = poses.score(finder, examples, out, on_image), _poses_as_text
        elif name == "clutternet":
            summary, as_text = chances.score(networks[0], examples, out, on_image), _chances_as_text
        elif name == "parcel":
            summary, as_text = parcels.score(networks, examples, out, on_image), _parcels_as_text
        else:
            summary, as_text = report.score(networks, examples, by, views, out, on_image), _as_text
    if out and grad_cam:
        report.draw_attention(networks, examples, out)
    summary["skipped_labels"] = found.skipped
    print(json.dumps(summary) if as_json else as_text(summary))


def _chances_as_text(summary: dict[str, Any]) -> str:
    head = "{images} views of tries; accuracy {accuracy:.1%}; Brier score {brier:.3f}"
    band = "  score {score:.3f}: {rate:.1%} of {count} lifted"
    return "\n".join([head.format_map(summary), *map(band.format_map, summary["reliability"])])


def _poses_as_text(summary: dict[str, Any]) -> str:
    lines = [
        "{images} images, {objects} objects; {unmatched_estimates} estimates match none".format_map(
            summary
        )
    ]
    for key, way in (("color", "From colour"), ("refined", "Refined on depth")):
        if scores := summary.get(key):
            lines.append(
                f"{way}: {scores['found']:.1%} found; area to 10 cm {scores['add_area']:.3f} by "
                f"ADD, {scores['add_s_area']:.3f} by ADD-S; median ADD-S "
                + _figure(scores["median_add_s"], "mm", 1000)
            )
            lines += [f"  {name}: {area:.3f}" for name, area in scores["add_s_areas"].items()]
    return "\n".join(lines)


def _parcels_as_text(summary: dict[str, Any]) -> str:
    lines = ["{images} images, {faces} faces".format_map(summary), f"AP50 {summary['ap50']:.1%}"]
    for key, what, unit in (("corner_px", "Corners", "px"), ("normal_deg", "Normals", "degrees")):
        median, most = (_figure(summary[key][share], unit) for share in ("median", "p90"))
        lines.append(f"{what}: median error {median}; 90th percentile {most}")
    return "\n".join(lines)


def _figure(value: float | None, unit: str, scale: float = 1) -> str:
    return (
        "unknown (missed, or without depth or label)"
        if value is None
        else f"{value * scale:.2f} {unit}"
    )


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
