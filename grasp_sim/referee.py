"""The one part that sees the simulator's state, to say what each attempt really did."""

from collections.abc import Iterable, Sequence

import numpy as np

from grasp_core.cell import Cell
from grasp_core.pose import Array
from grasp_core.protocols import Verdict
from grasp_sim.bodies import Body

MAX_RELEASE_HEIGHT_M = 0.15  # of the tool, over the bin's floor


class Judge:
    def __init__(self, cell: Cell, bodies: Sequence[Body]) -> None:
        self._cell = cell
        self._in_play = list(bodies)
        self._lost: list[Body] = []
        self._released: list[Body] = []

    def note_release(self, held: Iterable[Body], tool: Array) -> None:
        """The gripper, at the position `tool`, begins to open while it touches `held`."""
        if self._over_bin(tool):
            self._released.extend(held)

    def verdict(self) -> Verdict:
        """Also empties the bin, so that it never overflows."""
        binned = [body for body in self._in_play if self._over_bin(body.center)]
        self._in_play = [body for body in self._in_play if body not in binned]
        outside = [body for body in self._in_play if not self._cell.workspace.contains(body.center)]
        lost = [body for body in outside if body not in self._lost]
        verdict = Verdict(
            success=any(body in self._released for body in binned),
            delivered=tuple(body.item.name for body in binned if body not in self._lost),
            lost=tuple(body.item.name for body in lost),
        )
        self._lost += lost
        self._released.clear()
        for body in binned:
            body.put_away()
        return verdict

    def _over_bin(self, point: Array) -> bool:
        low, high = self._cell.bin.min, self._cell.bin.max
        return bool(np.all((point >= low) & (point <= (*high[:2], low[2] + MAX_RELEASE_HEIGHT_M))))
