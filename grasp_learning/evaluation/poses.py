"""How far estimated poses are from the true ones: ADD, ADD-S, and the areas under their curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.pose import Pose
from grasp_core.workpiece import ObjectPose, Workpiece
from grasp_learning.data import Example
from grasp_learning.data.photo_labels import MIN_VISIBLE_WORKPIECE, Placed
from grasp_perception.learned.weights import Network
from grasp_perception.poses.finder import find_poses

MAX_ERROR_M = 0.1

_QUERIES = 300
_THRESHOLDS_M = np.linspace(0, MAX_ERROR_M, 101)


@dataclass(frozen=True)
class Error:
    """Of one true workpiece, in metres. Infinite if it was missed."""

    name: str
    add: float = inf
    add_s: float = inf


def add(workpiece: Workpiece, found: Pose, true: Pose) -> float:
    """The mean distance from each surface point to where it truly is."""
    points = workpiece.points[:_QUERIES]
    return float(np.linalg.norm(found.apply(points) - true.apply(points), axis=1).mean())


def add_s(workpiece: Workpiece, found: Pose, true: Pose) -> float:
    """The mean distance from each surface point to the nearest true one."""
    points = (true.inverse() @ found).apply(workpiece.points[:_QUERIES])
    return float(KDTree(workpiece.points, balanced_tree=False).query(points)[0].mean())


def area(distances: Sequence[float]) -> float:
    """Under the curve of the share within each distance, up to 10 cm; 1 is perfect."""
    return float(np.mean(1 - np.minimum(distances or [inf], MAX_ERROR_M) / MAX_ERROR_M))


def errors(
    network: Network,
    examples: Sequence[Example],
    refine: bool = False,
    on_image: Callable[[], None] = lambda: None,
) -> dict[str, list[Error]]:
    """From `color` alone and, if asked, `refined` on the depth of the images that have any."""
    results: dict[str, list[Error]] = {"color": [], "refined": [], "false": []}
    for example in examples:
        (rgb, depth), camera = example.images(), example.camera
        assert camera
        estimates = find_poses(network, rgb, camera)
        own, false = _match([found for found, _ in estimates], example.poses or ())
        results["color"] += own
        results["false"] += false
        if refine and depth is not None:
            frame = Frame(rgb, depth, camera)
            better = [replace(it, pose=keys.refine(it.pose, frame).pose) for it, keys in estimates]
            results["refined"] += _match(better, example.poses or ())[0]
        on_image()
    return results


def _match(
    found: Sequence[ObjectPose], truths: Sequence[Placed]
) -> tuple[list[Error], list[Error]]:
    """Each estimate answers for one true workpiece of its class at most. Second come the
    estimates that answer for none."""
    apart = np.full((len(found), len(truths)), 1.0)
    for (row, column), _ in np.ndenumerate(apart):
        it, true = found[row], truths[column]
        if it.workpiece.name == true.workpiece.name:
            near = np.linalg.norm(it.pose.position - true.label.position) < 3 * MAX_ERROR_M
            apart[row, column] = add_s(true.workpiece, it.pose, true.label.pose) if near else 1
    apart = np.minimum(apart, MAX_ERROR_M)
    pairs = {
        c: r
        for r, c in zip(*linear_sum_assignment(apart), strict=True)
        if apart[r, c] < MAX_ERROR_M
    }
    own = []
    for column, true in enumerate(truths):
        error = Error(true.workpiece.name)
        if (row := pairs.get(column)) is not None:
            plain = add(true.workpiece, found[row].pose, true.label.pose)
            error = replace(error, add=plain, add_s=float(apart[row, column]))
        if true.label.visible >= MIN_VISIBLE_WORKPIECE:
            own.append(error)
    return own, [Error(it.workpiece.name) for r, it in enumerate(found) if r not in pairs.values()]


def score(
    network: Network, examples: Sequence[Example], out: Path | None, on_image: Callable[[], None]
) -> dict[str, Any]:
    """The accuracy is the area under the ADD-S curve from colour alone."""
    examples = [example for example in examples if example.poses is not None]
    named = {it.workpiece.name for example in examples for it in example.poses or ()}
    if unknown := named - set(network.design.classes):
        raise InputError(
            f"These weights know {', '.join(network.design.classes)}, not "
            f"{', '.join(sorted(unknown))}. Give --weights that were trained on those."
        )
    results = errors(network, examples, True, on_image)
    if not results["color"]:
        raise InputError("None of those images shows half of a workpiece with a labelled pose.")
    summary: dict[str, Any] = {"images": len(examples), "objects": len(results["color"])}
    summary["unmatched_estimates"] = len(results.pop("false"))
    summary |= {way: _summarise(each) for way, each in results.items() if each}
    if out:
        _plot(
            {way: summary[way]["curves"] for way in results if way in summary}, out / "curves.png"
        )
    return {"accuracy": summary["color"]["add_s_area"], **summary}


def _summarise(errors: Sequence[Error]) -> dict[str, Any]:
    plain, nearest = [it.add for it in errors], [it.add_s for it in errors]
    median = float(np.quantile(nearest, 0.5, method="higher"))
    return {
        "add_area": area(plain),
        "add_s_area": area(nearest),
        "median_add_s": median if median < inf else None,
        "found": float(np.isfinite(nearest).mean()),
        "add_s_areas": {
            name: area([it.add_s for it in errors if it.name == name])
            for name in sorted({it.name for it in errors})
        },
        "curves": {
            "threshold": _THRESHOLDS_M.tolist(),
            "add": (np.c_[plain] <= _THRESHOLDS_M).mean(axis=0).tolist(),
            "add_s": (np.c_[nearest] <= _THRESHOLDS_M).mean(axis=0).tolist(),
        },
    }


def _plot(curves: dict[str, dict[str, list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (key, title) in zip(
        figure.subplots(1, 2), (("add", "ADD"), ("add_s", "ADD-S")), strict=True
    ):
        for way, each in curves.items():
            axes.plot(1000 * _THRESHOLDS_M, 100 * np.array(each[key]), label=way, clip_on=False)
        axes.set(
            xlabel=f"{title} (mm)", ylabel="objects within it (%)", xlim=(0, 100), ylim=(0, 100)
        )
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    figure.savefig(path)
