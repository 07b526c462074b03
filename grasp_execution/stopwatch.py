"""Where one attempt's time goes."""

from collections.abc import Callable
from enum import StrEnum


class Phase(StrEnum):
    LOOK = "look"  # with the way back to the view
    PLAN = "plan"
    OPEN = "open"  # with any wait for the operator, and the check that nothing has moved
    REACH = "reach"
    CLOSE = "close"
    CARRY = "carry"
    RELEASE = "release"
    OTHER = "other"


class Stopwatch:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._since = clock, clock()
        self.durations = dict.fromkeys(Phase, 0.0)

    def done(self, phase: Phase) -> None:
        """Counts the time since the last call to that phase."""
        now = self._clock()
        self.durations[phase] += now - self._since
        self._since = now
