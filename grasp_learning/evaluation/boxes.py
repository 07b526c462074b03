"""Average precision of rotated boxes, by the rules of Pascal VOC 2010."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grasp_core.rectangle import Rectangle
from grasp_learning.data import Box

MIN_JACCARD = 0.5
MIN_SCORE = 0.02  # of the boxes that are ranked


def average_precisions(
    found: Sequence[Sequence[Rectangle]], truths: Sequence[Sequence[Box]], rotated: bool = True
) -> dict[str, float]:
    """By class, from each image's boxes. A network of upright boxes is held to upright ones."""
    if not rotated:
        truths = [[replace(b, rectangle=b.rectangle.upright()) for b in boxes] for boxes in truths]
    labels = {box.rectangle.label for boxes in truths for box in boxes if not box.difficult}
    return {label: _average_precision(found, truths, label) for label in sorted(labels)}


def _average_precision(
    found: Sequence[Sequence[Rectangle]], truths: Sequence[Sequence[Box]], label: str
) -> float:
    truths = [[box for box in boxes if box.rectangle.label == label] for boxes in truths]
    ranked = [(image, it) for image, each in enumerate(found) for it in each if it.label == label]
    taken: set[tuple[int, int]] = set()
    hits: list[bool] = []
    for image, rectangle in sorted(ranked, key=lambda pair: -pair[1].score):
        overlaps = [rectangle.jaccard(box.rectangle) for box in truths[image]]
        if max(overlaps, default=0) < MIN_JACCARD:
            hits.append(False)
        elif not truths[image][nearest := int(np.argmax(overlaps))].difficult:
            hits.append((image, nearest) not in taken)
            taken.add((image, nearest))
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    wanted = sum(not box.difficult for boxes in truths for box in boxes)
    return float(best_from_here @ np.array(hits, float) / wanted)
