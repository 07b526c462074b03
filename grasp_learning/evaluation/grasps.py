"""The rectangle metric: is the best grasp in each image near enough to any one label?"""

from collections.abc import Sequence
from dataclasses import dataclass

from grasp_core.rectangle import MAX_TURN_RAD, MIN_JACCARD, Rectangle
from grasp_learning.data import Example


@dataclass(frozen=True)
class Answer:
    example: Example
    best: Rectangle | None

    def right(self, max_turn: float = MAX_TURN_RAD, min_jaccard: float = MIN_JACCARD) -> bool:
        best, labels = self.best, self.example.grasps or ()
        return best is not None and any(best.matches(it, max_turn, min_jaccard) for it in labels)


def accuracy(
    answers: Sequence[Answer], max_turn: float = MAX_TURN_RAD, min_jaccard: float = MIN_JACCARD
) -> float:
    return sum(answer.right(max_turn, min_jaccard) for answer in answers) / len(answers)
