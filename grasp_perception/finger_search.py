"""Where two fingers fit down on either side of something."""

from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.gripper import GripperModel
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array
from grasp_perception.finger_room import LOWEST_TIP_M, STEP_M, FingerRoom

_ANGLES = np.arange(18) * np.pi / 18
_DEPTHS_M = (0.008, 0.016, 0.028, 0.042)  # of the fingertips under the seed
_EXTRA_STEPS = 3  # the fingers open this much further where there is room
_CANDIDATES_PER_SEED = 2


@dataclass(frozen=True, eq=False)
class Candidates:
    """In the table frame, one row each."""

    center: Array  # (n, 2)
    angle: Array  # of the closing axis
    opening: Array
    tip: Array  # the fingertips' height as they touch

    @property
    def columns(self) -> tuple[Array, Array, Array, Array]:
        return self.center, self.angle, self.opening, self.tip

    def __getitem__(self, rows: int | Array) -> "Candidates":
        return Candidates(*(column[rows] for column in self.columns))


class FingerSearch:
    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper
        self._room = FingerRoom(gripper)
        self._reach = self._room.reach

    def find(self, heights: HeightMap, targets: Array, max_seeds: int) -> tuple[Candidates, int]:
        """The most promising places, and the number of seeds with no room at any angle."""
        seeds, tops = _seeds(heights, targets, max_seeds)
        center, top = np.repeat(seeds, len(_ANGLES), axis=0), np.repeat(tops, len(_ANGLES))
        # Each seed's angles are a little turned, so that some fit an object with no room to spare.
        angle = (_ANGLES + _ANGLES[1] * (np.arange(len(seeds))[:, None] % 3) / 3).ravel()
        floors = self._room.floors(heights, center, angle)

        tips = np.maximum(top - np.array(_DEPTHS_M, np.float32)[:, None], LOWEST_TIP_M)
        free = floors[None] <= tips[:, None, None, :]  # depth, side, step, grasp
        countdown = np.arange(self._reach, 0, -1, dtype=np.uint8)[:, None]
        steps = self._reach - (free * countdown).max(axis=2).astype(int)  # to the first free one
        fits = (steps < self._reach).all(axis=1)
        fits &= steps.sum(axis=1) * STEP_M <= self._gripper.max_opening
        fits[1:] &= tips[1:] < tips[:-1]
        cramped = int((~fits.reshape(len(tips), len(seeds), -1).any(axis=(0, 2))).sum())

        depth, index = _promising(fits, steps, top - tips, len(seeds))
        tip, sides = tips[depth, index], steps[depth, :, index]
        full = self._room.full
        if self._gripper.binary:
            sides += (full - sides.sum(axis=1, keepdims=True) + np.array([0, 1])) // 2
            room = floors[(0, 1), sides.clip(max=self._reach - 1), index[:, None]] <= tip[:, None]
            keep = (room & (sides < self._reach)).all(axis=1)
            index, tip, sides = index[keep], tip[keep], sides[keep]
        for _ in range(_EXTRA_STEPS):
            further = np.minimum(sides + 1, self._reach - 1)
            wider = np.where(
                floors[(0, 1), further, index[:, None]] <= tip[:, None], further, sides
            )
            allowed = wider.sum(axis=1, keepdims=True) <= full
            sides = np.where(allowed & (wider > sides).all(axis=1, keepdims=True), wider, sides)

        axis = np.column_stack([np.cos(angle[index]), np.sin(angle[index])])
        middle = center[index] + axis * (sides[:, :1] - sides[:, 1:]) * STEP_M / 2
        return Candidates(middle, angle[index], sides.sum(axis=1) * STEP_M, tip), cramped


def _seeds(heights: HeightMap, targets: Array, limit: int) -> tuple[Array, Array]:
    """Points spread over the targets, each the highest of its block: x, y and the heights."""
    cells = np.flatnonzero(targets)
    cells = cells[np.argsort(cv2.blur(heights.surface, (3, 3)).take(cells))]
    rows, columns = np.divmod(cells, targets.shape[1])
    block = max(2, int(np.sqrt(len(rows) / limit)))
    while True:
        highest = np.full(np.array(targets.shape) // block + 1, -1)
        highest[rows // block, columns // block] = np.arange(len(cells))  # the last one stays
        if len(chosen := highest[highest >= 0]) <= limit:
            break
        block = max(block + 1, int(block * np.sqrt(len(chosen) / limit)))
    rows, columns = rows[chosen], columns[chosen]
    return heights.to_table(columns, rows), heights.surface[rows, columns]


def _promising(fits: Array, steps: Array, depths: Array, seeds: int) -> tuple[Array, Array]:
    """Depth and grasp indices of the candidates worth a closer look.

    Parallel sides are met where the opening is least, so each seed and depth keeps the angles
    that are narrowest among their neighbours.
    """
    opening = np.where(fits, steps.sum(axis=1), np.inf).reshape(len(fits), seeds, -1)
    around = [np.roll(opening, shift, axis=2) for shift in (-2, -1, 1, 2)]
    narrowest = (opening <= np.min(around, axis=0)).reshape(fits.shape)
    depth, index = np.nonzero(fits & narrowest)
    lopsided = np.abs(steps[depth, 0, index] - steps[depth, 1, index]) * STEP_M
    promise = np.minimum(depths[depth, index], 0.025) - 0.5 * lopsided
    best = np.argsort(-promise, kind="stable")[: _CANDIDATES_PER_SEED * max(seeds, 100)]
    return depth[best], index[best]
