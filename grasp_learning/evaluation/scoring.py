"""A network, run over labelled images. It sees their pixels alone."""

from collections.abc import Callable, Sequence

from grasp_learning.data import Example
from grasp_learning.evaluation.boxes import MIN_SCORE, average_precisions
from grasp_learning.evaluation.grasps import Answer
from grasp_perception.learned.finder import find_boxes, find_grasps
from grasp_perception.learned.weights import Network


def answer(
    network: Network,
    examples: Sequence[Example],
    views: int,
    on_image: Callable[[], None] = lambda: None,
) -> list[Answer]:
    answers = []
    for example in examples:
        found = find_grasps(network, example.snapshot(), views)
        answers.append(Answer(example, found[0] if found else None))
        on_image()
    return answers


def score_boxes(
    network: Network, examples: Sequence[Example], on_image: Callable[[], None] = lambda: None
) -> dict[str, float]:
    """The average precision of each class that the labels have."""
    found = []
    for example in examples:
        found.append(find_boxes(network, example.snapshot(), MIN_SCORE))
        on_image()
    truths = [example.boxes or () for example in examples]
    return average_precisions(found, truths, network.design.options["rotated"])
