"""How long users wait, through each interface. Each part's `timings` are rows of one table."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np


class Timing(NamedTuple):
    what: str
    case: str
    median_ms: float
    worst_ms: float

    @staticmethod
    def of(what: str, case: str, seconds: Sequence[float]) -> "Timing":
        return Timing(what, case, *(1000 * np.quantile(seconds, (0.5, 1))).tolist())


def seconds_of(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start
