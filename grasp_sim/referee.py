"""The one part that sees the simulator's state, to say what each attempt really did."""

from collections.abc import Iterable, Sequence

import numpy as np

from grasp_core.cell import Cell
from grasp_core.pose import Array
from grasp_core.protocols import Verdict
from grasp_sim.bodies import Body

MAX_RELEASE_HEIGHT_M = 0.15  # of the object's underside, over the bin's floor


class Judge:
    def __init__(self, cell: Cell, bodies: Sequence[Body]) -> None:
        self._cell = cell
        self._in_play = list(bodies)
        self._lost: list[Body] = []
        self._released: list[Body] = []
        self._aimed_at = ""

    def note_grip(self, held: Sequence[Body], tool: Array) -> None:
        """The gripper has closed at that position, and touches `held`."""
        if near := held or self._in_play:
            self._aimed_at = min(near, key=lambda it: np.linalg.norm(it.center - tool)).item.name

    def note_release(self, held: Iterable[Body]) -> None:
        """The gripper begins to open while it touches `held`."""
        self._released.extend(body for body in held if self._in_bin(body))

    def verdict(self) -> Verdict:
        """Also empties the bin, so that it never overflows."""
        binned = [body for body in self._in_play if self._in_bin(body)]
        self._in_play = [body for body in self._in_play if body not in binned]
        outside = [body for body in self._in_play if not self._cell.workspace.contains(body.center)]
        lost = [body for body in outside if body not in self._lost]
        verdict = Verdict(
            success=any(body in self._released for body in binned),
            delivered=tuple(body.item.name for body in binned if body not in self._lost),
            lost=tuple(body.item.name for body in lost),
            aimed_at=self._aimed_at,
        )
        self._lost += lost
        self._released.clear()
        for body in binned:
            body.put_away()
        return verdict

    def _in_bin(self, body: Body) -> bool:
        """Whether its centre is over the bin, and it has no further to fall than is allowed."""
        low, high = self._cell.bin.min, self._cell.bin.max
        over = ((body.center >= low) & (body.center <= (*high[:2], np.inf))).all()
        return bool(over and body.bounds()[0, 2] <= low[2] + MAX_RELEASE_HEIGHT_M)
