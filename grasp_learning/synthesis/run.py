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

_NUMBERS_PER_SCENE = 10


def check(plan: Plan) -> None:
    for scene in range(len(plan.objects)):
        draw_items(cell := plan.cell(scene), scene)
        if plan.with_grasps and cell.gripper_model.cup:
            raise InputError(f"Grasp rectangles are for fingers, which {plan.gripper} has not.")


def synthesize(plan: Plan, scenes: int, folder: Path, on_scene: Callable[[], None]) -> Counter[str]:
    """Returns the numbers of images, grasps and boxes."""
    totals = Counter[str](images=0, grasps=0, boxes=0)
    parallel = Parallel(min(cpu_count(), scenes), return_as="generator")
    results = parallel(delayed(_write_scene)(plan, scene, folder) for scene in range(scenes))
    # To Cornell's object-wise folds, a scene's pictures are of one object.
    with (folder / "z.txt").open("w", buffering=1) as index:
        for scene, counts in enumerate(results):
            for picture in range(counts["images"]):
                number = scene * _NUMBERS_PER_SCENE + picture
                print(f"{number:04d} scene_{plan.seed}_{scene} scene none", file=index)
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
