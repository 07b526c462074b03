"""Showing a network one picture turned and mirrored, and going by what the views agree on."""

import cmath
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from grasp_core.rectangle import MIN_JACCARD, Rectangle, suppress
from grasp_perception.learned.snapshot import Snapshot

MAX_VIEWS = 8

_VIEWS = ((0, 1), (3, -1), (2, -1), (1, 1), (2, 1), (1, -1), (0, -1), (3, 1))  # turns, mirror
_ALIKE_RAD = np.radians(26)
_FULL_JACCARD = 0.5
_TWIN_JACCARD = 0.7
_SAME_CLASS_JACCARD = 0.35

Votes = list[list[Rectangle]]  # by view


def collect(find: Callable[[Snapshot], list[Rectangle]], snapshot: Snapshot, views: int) -> Votes:
    """What `find` gives in each view, in the picture's own pixels. The first is the picture."""
    votes = []
    for turns, mirror in _VIEWS[:views]:
        linear = np.linalg.matrix_power([[0, -1], [1, 0]], turns) @ np.diag([mirror, 1])
        far = linear @ (np.array(snapshot.shape[::-1]) - 1)
        columns, rows = (np.abs(far) + 1).tolist()
        matrix = np.column_stack([linear, np.maximum(-far, 0)]).astype(float)
        back = cv2.invertAffineTransform(matrix)
        votes.append([it.moved(back) for it in find(snapshot.warped(matrix, (rows, columns)))])
    return votes


def agreed_grasps(votes: Votes) -> list[Rectangle]:
    """Best first. A grasp's score is the root mean square of all the votes' scores, each as far
    as that vote is like it, so the middle of a wide range of good grasps wins."""
    everyone = [rectangle for view in votes for rectangle in view]

    def agreement(grasp: Rectangle) -> float:
        alike = (other for other in everyone if grasp.turn_to(other) < _ALIKE_RAD)
        total = sum(it.score**2 * min(grasp.jaccard(it) / _FULL_JACCARD, 1) for it in alike)
        return (total / len(everyone)) ** 0.5

    scored = [replace(it, score=agreement(it)) for it in suppress(everyone, _TWIN_JACCARD)]
    return suppress(scored, MIN_JACCARD)


def agreed_boxes(votes: Votes) -> list[Rectangle]:
    """Best first: rotated non-maximum suppression by class, in which each box that stays becomes
    the mean of those that it suppressed. Its score is the mean of each view's best."""
    left = [(view, box) for view, boxes in enumerate(votes) for box in boxes]
    left.sort(key=lambda vote: -vote[1].score)
    merged = []
    while left:
        (_, best), group, rest = left[0], left[:1], left[:0]
        for view, box in left[1:]:
            same = box.label == best.label and best.jaccard(box) > _SAME_CLASS_JACCARD
            (group if same else rest).append((view, box))
        highest = {view: box.score for view, box in reversed(group)}
        mean = _mean([box for _, box in group])
        merged.append(replace(mean, score=sum(highest.values()) / len(votes)))
        left = rest
    return sorted(merged, key=lambda box: -box.score)


def _mean(boxes: Sequence[Rectangle]) -> Rectangle:
    """Of boxes whose long edge is first. The surer ones count for much more."""
    rows = np.array([(box.x, box.y, box.width, box.height, box.angle, box.score) for box in boxes])
    weights = rows[:, 5] ** 2 / (rows[:, 5] ** 2).sum()
    x, y, width, height = (weights @ rows[:, :4]).tolist()
    angle = cmath.phase(weights @ np.exp(2j * rows[:, 4])) / 2
    return Rectangle(x, y, width, height, angle, label=boxes[0].label)
