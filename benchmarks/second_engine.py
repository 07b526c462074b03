"""Detectors in PyBullet, which nothing was trained in. It needs `pip install pybullet`.

A floating gripper takes the best grasp of one view from above, through the Python API. A round
ends when the table is empty, when there is no grasp, or after two failures in a row.
"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from bullet_table import Table
from joblib import Parallel, delayed

from grasp_core.grasp import lift
from grasp_execution.rates import in_words
from grasp_perception import load_detector


def play(
    name: str, weights: Path | None, files: list[Path], layout: str, seed: list[int]
) -> Counter:
    cv2.setNumThreads(1)
    detector, counts, failures = load_detector(name, weights=weights), Counter[str](), 0
    with Table(files, layout, np.random.default_rng(seed)) as table:
        counts["objects"] = len(table.bodies)
        while table.bodies and failures < 2:
            frame = table.capture()
            grasps = detector.detect(frame).grasps
            if not grasps:
                counts["no grasp"] += 1
                break
            lifted = table.pick(lift(grasps[0], frame.base_from_camera))
            failures = 0 if lifted else failures + 1
            counts.update(attempts=1, successes=bool(lifted), removed=lifted)
    return counts


def main(
    objects: Annotated[Path, typer.Argument(help="A folder of URDFs.")],
    detector: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    weights: Path | None = None,
    layout: str = "pile",
    rounds: int = 50,
    seed: int = 0,
) -> None:
    files = sorted(objects.rglob("*.urdf"))
    print("| Detector | Success | Completion | Rounds without a grasp |\n|---|---|---|---|")
    for name in detector or ["clutternet"]:
        jobs = (delayed(play)(name, weights, files, layout, [seed, i]) for i in range(rounds))
        total = sum(Parallel(-1)(jobs), Counter[str]())
        success = in_words(total["successes"], total["attempts"])
        completion = in_words(total["removed"], total["objects"])
        print(f"| {name} | {success} | {completion} | {total['no grasp']} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
