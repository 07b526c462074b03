"""A planar detector's scores on a folder of labelled images, and the pictures that go with them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.image_files import write_picture
from grasp_execution.rates import wilson
from grasp_learning.data import Example, split
from grasp_learning.evaluation import sweeps
from grasp_learning.evaluation.grasps import Answer, accuracy
from grasp_learning.evaluation.scoring import answer, score_boxes
from grasp_perception.learned.sheet import draw_rectangles
from grasp_perception.learned.weights import Network

_FOLDS = 5
_MAX_PICTURES = 24


def score(
    networks: Sequence[Network],
    examples: Sequence[Example],
    by: Literal["image", "object"] | None,
    views: int,
    out: Path | None,
    on_image: Callable[[], None],
) -> dict[str, Any]:
    """Grasps are scored on the images that have any, and boxes where a network gives them.

    `by` adds the accuracy in each fold. `out` gets the sweeps' plot and the first misses.
    """
    summary: dict[str, Any] = {"accuracy": None, "images": 0}
    if with_grasps := [example for example in examples if example.grasps]:
        folds = [set(split(with_grasps, by, fold)[1]) for fold in range(_FOLDS)] if by else []
        answers = answer(networks[-1], with_grasps, views, on_image)
        right = sum(each.right() for each in answers)
        summary |= {"accuracy": right / len(answers), "images": len(answers)}
        summary |= {"interval": wilson(right, len(answers)), "sweeps": sweeps.sweep(answers)}
        in_folds = ([each for each in answers if each.example in fold] for fold in folds)
        summary["folds"] = {fold: accuracy(each) for fold, each in enumerate(in_folds) if each}
        if out:
            sweeps.plot(summary["sweeps"], out / "sweeps.png")
            _draw_misses(answers, out)
    boxed = [example for example in examples if example.boxes is not None]
    if networks[0].design.classes and (precisions := score_boxes(networks[0], boxed, on_image)):
        summary |= {"map": fmean(precisions.values()), "average_precisions": precisions}
        summary["images"] = summary["images"] or len(boxed)
    if not summary["images"]:
        raise InputError("None of those images has a label that this detector can be scored on.")
    return summary


def draw_attention(networks: Sequence[Network], examples: Sequence[Example], out: Path) -> None:
    """Grad-CAM of each network, on images from all over the folder."""
    from grasp_learning import export  # these two need torch
    from grasp_learning.evaluation import grad_cam

    chosen = examples[:: -(-len(examples) // _MAX_PICTURES)]
    for network in networks:
        assert network.file
        net = export.load(network.file)
        for example in chosen:
            name = f"attention-{net.design.network}-{example.image.stem}.png"
            write_picture(out / name, grad_cam.picture(net, example.snapshot()))


def _draw_misses(answers: Sequence[Answer], out: Path) -> None:
    for miss in [each for each in answers if not each.right()][:_MAX_PICTURES]:
        rgb = miss.example.snapshot().rgb.copy()
        labels = [np.rint(label.corners).astype(np.int32) for label in miss.example.grasps or ()]
        cv2.polylines(rgb, labels, True, (40, 120, 255), 1, cv2.LINE_AA)
        draw_rectangles(rgb, [miss.best] if miss.best else [], [])
        write_picture(out / f"miss-{miss.example.image.stem}.png", rgb)
