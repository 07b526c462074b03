"""How far estimated poses are from the true ones: ADD, ADD-S, and the areas under their curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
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
from grasp_learning.data.example import workpieces_of
from grasp_learning.data.photo_labels import MIN_VISIBLE_WORKPIECE, Placed
from grasp_perception.poses.finder import PoseFinder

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


@dataclass
class Errors:
    color: list[Error] = field(default_factory=list)
    refined: list[Error] = field(default_factory=list)
    unmatched: int = 0  # estimates from colour that answer for no true workpiece


def measure(
    finder: PoseFinder,
    examples: Sequence[Example],
    refine: bool = False,
    on_image: Callable[[], None] = lambda: None,
) -> Errors:
    """From colour alone and, if asked, refined on the depth of the images that have any."""
    errors = Errors()
    for example in examples:
        (rgb, depth), camera, truths = example.images(refine), example.camera, example.poses or ()
        assert camera
        estimates = finder.find(rgb, camera)
        own, unmatched = match([found for found, _ in estimates], truths)
        errors.color += own
        errors.unmatched += unmatched
        if depth is not None:
            frame = Frame(rgb, depth, camera)
            better = [replace(it, pose=keys.refine(it.pose, frame).pose) for it, keys in estimates]
            errors.refined += match(better, truths)[0]
        on_image()
    return errors


def match(found: Sequence[ObjectPose], truths: Sequence[Placed]) -> tuple[list[Error], int]:
    """Each estimate answers for one true workpiece of its class at most. Second comes the number
    of estimates that answer for none."""
    apart = np.array([[_apart(it, true) for it in found] for true in truths])
    apart = apart.reshape(len(truths), len(found))
    pairs = zip(*linear_sum_assignment(apart), strict=True)
    answers = {row: column for row, column in pairs if apart[row, column] < MAX_ERROR_M}
    errors = []
    for row, true in enumerate(truths):
        error = Error(true.workpiece.name)
        if row in answers:
            plain = add(true.workpiece, found[answers[row]].pose, true.label.pose)
            error = replace(error, add=plain, add_s=float(apart[row, answers[row]]))
        if true.label.visible >= MIN_VISIBLE_WORKPIECE:
            errors.append(error)
    return errors, len(found) - len(answers)


def _apart(found: ObjectPose, true: Placed) -> float:
    """ADD-S, up to the limit."""
    reach = MAX_ERROR_M + np.linalg.norm(true.workpiece.size)
    if found.workpiece.name != true.workpiece.name:
        return MAX_ERROR_M
    if np.linalg.norm(found.pose.position - true.label.position) > reach:
        return MAX_ERROR_M
    return min(add_s(true.workpiece, found.pose, true.label.pose), MAX_ERROR_M)


def score(
    finder: PoseFinder, examples: Sequence[Example], out: Path | None, on_image: Callable[[], None]
) -> dict[str, Any]:
    """The accuracy is the area under the ADD-S curve from colour alone."""
    examples = [example for example in examples if example.poses is not None]
    for name, labelled in workpieces_of(examples).items():
        if not any(map(labelled.same_as, finder.workpieces)):
            known = ", ".join(workpiece.name for workpiece in finder.workpieces)
            raise InputError(f"These weights know {known}, not this {name}. Give its --weights.")
    errors = measure(finder, examples, True, on_image)
    if not errors.color:
        raise InputError("None of those images shows half of a workpiece with a labelled pose.")
    ways = {"color": errors.color, "refined": errors.refined}
    scores = {way: _summarise(each) for way, each in ways.items() if each}
    if out:
        _plot({way: each["curves"] for way, each in scores.items()}, out / "curves.png")
    return {
        "accuracy": scores["color"]["add_s_area"],
        "images": len(examples),
        "objects": len(errors.color),
        "unmatched_estimates": errors.unmatched,
        "close_up": finder.close is not None,
        **scores,
    }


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
