"""A folder of synthetic pictures, made on all cores."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
from joblib import Parallel, cpu_count, delayed

from grasp_core.errors import InputError
from grasp_learning.synthesis import writing
from grasp_learning.synthesis.scenes import Plan, pictures_of
from grasp_sim.objects import draw_items

_NUMBERS_PER_SCENE = 10  # a scene gives five pictures at most


def check(plan: Plan) -> None:
    for scene in range(len(plan.objects)):
        draw_items(cell := plan.cell(scene), scene)
        if plan.with_grasps and cell.gripper_model.cup:
            raise InputError(f"Grasp rectangles are for fingers, which {plan.gripper} has not.")


def synthesize(plan: Plan, scenes: int, folder: Path, on_scene: Callable[[], None]) -> Counter[str]:
    """Returns the numbers of images, grasps and boxes."""
    totals = Counter[str](images=0, grasps=0, boxes=0)
    # To Cornell's object-wise folds, a scene's pictures are of one object. Every number that may
    # be used is listed first, so that an interrupted run leaves a folder that can be trained on.
    with (folder / "z.txt").open("w") as index:
        for number in range(scenes * _NUMBERS_PER_SCENE):
            print(f"{number:04d} scene_{plan.seed}_{number // _NUMBERS_PER_SCENE}", file=index)
    parallel = Parallel(min(cpu_count(), scenes), return_as="generator")
    for counts in parallel(delayed(_write_scene)(plan, scene, folder) for scene in range(scenes)):
        totals.update(counts)
        on_scene()
    return totals


def _write_scene(plan: Plan, scene: int, folder: Path) -> Counter[str]:
    cv2.setNumThreads(1)  # scenes run side by side, one to a core
    counts = Counter[str]()
    for picture in pictures_of(plan, scene):
        writing.write(picture, folder, scene * _NUMBERS_PER_SCENE + counts["images"])
        counts.update(images=1, grasps=len(picture.grasps or ()), boxes=len(picture.boxes))
    return counts
