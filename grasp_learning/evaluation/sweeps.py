"""Accuracy under ever stricter thresholds of angle and of overlap."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from grasp_learning.evaluation.grasps import Answer, accuracy

_TURNS_DEG = (30, 25, 20, 15, 10, 5)
_JACCARDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
_TITLES = {"angle": "largest angle to a label (degrees)", "jaccard": "least Jaccard index"}

Sweeps = dict[str, dict[float, float]]


def sweep(answers: Sequence[Answer]) -> Sweeps:
    """Each threshold is tightened while the other stays as the metric has it."""
    return {
        "angle": {turn: accuracy(answers, max_turn=np.radians(turn)) for turn in _TURNS_DEG},
        "jaccard": {least: accuracy(answers, min_jaccard=least) for least in _JACCARDS},
    }


def plot(sweeps: Sweeps, path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (name, curve) in zip(figure.subplots(1, 2), sweeps.items(), strict=True):
        thresholds = list(curve)
        axes.plot(thresholds, [100 * value for value in curve.values()], "o-", clip_on=False)
        axes.set(xlabel=_TITLES[name], ylabel="accuracy (%)", ylim=(0, 100))
        axes.set_xlim(thresholds[0], thresholds[-1])
        axes.grid(alpha=0.3)
    figure.savefig(path)
