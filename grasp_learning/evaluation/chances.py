"""Whether scores are true chances: how often grasps of each score succeeded."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from grasp_core.errors import InputError
from grasp_core.pose import Array
from grasp_execution.rates import wilson
from grasp_learning.data import Example
from grasp_learning.data.tries import Tries
from grasp_perception.learned.weights import Network
from grasp_sim.probe import Result

_EDGES = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)


def reliability(scores: Array, successes: Array) -> list[dict[str, Any]]:
    """For each band of scores that has any: their mean and count, and the rate of success."""
    bands = np.digitize(scores, _EDGES)
    return [
        {
            "score": float(scores[inside].mean()),
            "count": int(inside.sum()),
            "rate": float(successes[inside].mean()),
            "interval": wilson(int(successes[inside].sum()), int(inside.sum())),
        }
        for inside in (bands == band for band in np.unique(bands))
    ]


def draw(axes: Axes, bands: Sequence[dict[str, Any]], label: str) -> None:
    scores, rates, intervals = (
        np.array([it[k] for it in bands]) for k in ("score", "rate", "interval")
    )
    axes.plot((0, 1), (0, 1), color="0.8", zorder=0)
    axes.errorbar(scores, rates, np.abs(intervals.T - rates), fmt=".-", label=label)
    axes.set(xlabel="score", ylabel="share that succeeded")
    axes.legend()


def score(
    network: Network, examples: Sequence[Example], out: Path | None, on_file: Callable[[], None]
) -> dict[str, Any]:
    """`accuracy` is the share of tries whose likelier outcome came about."""
    logits, results = [], []
    for example in (example for example in examples if example.tries):
        tries = Tries.read(example.image)
        logits.append(network.run(tries.sections.astype(np.float32))[:, 0, 0, 0])
        results.append(tries.results)
        on_file()
    if not logits:
        raise InputError("clutternet is scored on tried grasps. Make some with grasp collect.")
    chances, lifted = expit(np.concatenate(logits)), np.concatenate(results) & Result.LIFTED > 0
    bands = reliability(chances, lifted)
    if out:
        figure = Figure(figsize=(5, 4), layout="constrained")
        draw(figure.subplots(), bands, "tries")
        figure.savefig(out / "reliability.png")
    return {
        "accuracy": float(((chances > 0.5) == lifted).mean()),
        "images": len(lifted),
        "brier": float(np.square(chances - lifted).mean()),
        "reliability": bands,
    }
