"""How long users wait, through each interface. Each part yields rows for one table."""

from collections.abc import Sequence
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
