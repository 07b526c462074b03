"""How often `roi`, told to pick one of eight tools, picks that one. The classes take turns."""

from collections import Counter

import typer
from joblib import Parallel, delayed

from grasp_bringup.bench import run_scene
from grasp_core.cell import load_cell
from grasp_sim.objects import draw_items


def picks(layout: str, seed: int, scene: int) -> Counter[str]:
    cell = load_cell(detector="roi", objects="tools", layout=layout, seed=seed, planner="embedded")
    names = sorted(item.name for item in draw_items(cell, scene))
    target = names[scene % len(names)]
    counts = Counter[str]()
    for attempt, _ in run_scene(cell.model_copy(update={"target": target}), scene).attempts:
        delivered = attempt.verdict.delivered
        if not attempt.verdict.success:
            counts["failed"] += 1
        elif target not in delivered:
            counts["another object"] += 1
        else:
            counts["the target alone" if len(delivered) == 1 else "the target and more"] += 1
    return counts


def main(scenes: int = 160, seed: int = 0) -> None:
    for layout in ("scatter", "pile"):
        results = Parallel(-1)(delayed(picks)(layout, seed, scene) for scene in range(scenes))
        print(f"{layout}, {scenes} scenes:", dict(sum(results, Counter[str]()).most_common()))


if __name__ == "__main__":
    typer.run(main)
