"""From belief maps and vector fields to each instance's keypoints.

The network's output has these planes, at a stride of eight pixels:

- 8 belief maps, one for each corner of the cuboid. Corners that a symmetry swaps share theirs.
- 10 fields for each corner: the vectors to it, from it to the centre, and along its three edges.
- 2 for the vector to the centre.
- A belief map of the centres of each class.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from grasp_core.pose import Array
from grasp_core.workpiece import CORNER_SIGNS

STRIDE_PX = 8
CORNERS = 8
FIELD_UNITS_PX = np.repeat([8.0, 32, 32, 32, 32], 2)
SHARED_PLANES = CORNERS * (1 + len(FIELD_UNITS_PX)) + 2  # those that are not a class's own

_MIN_BELIEF = 0.12
_MAX_VOTES = 400
_SAME_PEAK_PX = 3.5
_SLACK_PX, _SLACK = 5.0, 0.2  # how far a vector may miss: this, and this share of its length
_MIN_CORNERS = 3
_GUESS_TRUST = 0.05  # of a corner that shows no peak, and is placed by the others' edges
_ACROSS = (CORNER_SIGNS[:, None] != CORNER_SIGNS).astype(float)  # the edges from corner to corner


@dataclass(frozen=True)
class Instance:
    kind: int
    score: float
    keypoints: Array  # (9, 2) pixels: the corners, then the centre
    trust: Array  # (9,) in [0, 1]


def cell_centers(rows: int, columns: int) -> Array:
    """(rows, columns, 2) pixels."""
    return (np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) + 0.5) * STRIDE_PX - 0.5


def find_instances(output: Array, min_score: float) -> list[Instance]:
    """Best first."""
    cells = cell_centers(*output.shape[1:]).reshape(-1, 2)
    planes = output.reshape(len(output), -1)
    kinds = expit(planes[SHARED_PLANES:])
    offsets = planes[SHARED_PLANES - 2 : SHARED_PLANES] * STRIDE_PX
    centers = _peaks(kinds.max(axis=0), cells, np.vstack([offsets, kinds]))
    centers = centers[centers[:, 0] >= min_score]
    if not len(centers):
        return []
    fields = planes[CORNERS : SHARED_PLANES - 2].reshape(CORNERS, len(FIELD_UNITS_PX), -1)
    peaks = [
        _peaks(expit(planes[corner]), cells, fields[corner] * FIELD_UNITS_PX[:, None])
        for corner in range(CORNERS)
    ]
    corners, table = np.repeat(np.arange(CORNERS), [*map(len, peaks)]), np.vstack(peaks)
    misses = np.linalg.norm((table[:, 1:3] + table[:, 3:5])[:, None] - centers[:, 1:3], axis=2)
    reached = misses.min(axis=1) < _SLACK_PX + _SLACK * np.hypot(*table[:, 3:5].T)
    owners = np.where(reached, misses.argmin(axis=1), -1)
    found = (
        _assemble(it, corners[owners == i], table[owners == i]) for i, it in enumerate(centers)
    )
    sure = [instance for instance in found if instance and instance.score >= min_score]
    return sorted(sure, key=lambda instance: -instance.score)


def _peaks(belief: Array, cells: Array, fields: Array) -> Array:
    """Rows of belief, x, y and the later fields, whose first two lead from a cell to its point.

    Cells that lead to the same place make one peak, so two peaks may be less than a cell apart.
    """
    voters = np.flatnonzero(belief > _MIN_BELIEF)
    voters = voters[np.argsort(-belief[voters])[:_MAX_VOTES]]
    votes, weights = fields[:, voters].T.astype(float), belief[voters]
    votes[:, :2] += cells[voters]
    places = votes[:, 0] + 1j * votes[:, 1]
    near = np.abs(places[:, None] - places) < _SAME_PEAK_PX
    leaders = np.flatnonzero(~np.tril(near, -1).any(axis=1))
    shares = near[leaders] * weights**2
    return np.column_stack([weights[leaders], shares @ votes / shares.sum(axis=1, keepdims=True)])


def _assemble(center: Array, corners: Array, peaks: Array) -> Instance | None:
    """The strongest peak's edges tell which of the look-alike peaks belongs to which corner."""
    if len(peaks) < _MIN_CORNERS:
        return None
    places, edges = peaks[:, 1:3], peaks[:, 5:].reshape(-1, 3, 2)
    guesses = places[:, None] + _ACROSS[corners] @ edges  # from each peak, for each corner
    misses = np.linalg.norm(guesses[:, corners] - places, axis=2)
    slack = _SLACK_PX + _SLACK * np.linalg.norm(guesses[:, corners] - places[:, None], axis=2)
    agreement = (1 - misses / slack).clip(min=0) * peaks[:, 0]
    votes = agreement[(agreement.sum(axis=1) * peaks[:, 0]).argmax()] * (corners == np.c_[:CORNERS])
    seen = votes.any(axis=1)
    if seen.sum() < _MIN_CORNERS:
        return None
    chosen = votes.argmax(axis=1)
    beliefs = peaks[chosen, 0] * seen
    guessed = np.average(guesses[chosen], axis=0, weights=beliefs)
    keypoints = np.vstack([np.where(seen[:, None], places[chosen], guessed), center[1:3]])
    trust = np.append(np.maximum(beliefs, _GUESS_TRUST), center[0])
    score = float(np.sqrt(center[0] * beliefs.mean()))
    return Instance(int(center[3:].argmax()), score, keypoints, trust)
