"""Success and completion rates, pooled over scenes."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

_Z_95 = 1.959964


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a proportion."""
    if total == 0:
        return 0.0, 1.0
    centre = hits + _Z_95**2 / 2
    spread = _Z_95 * sqrt(hits * (total - hits) / total + _Z_95**2 / 4)
    scale = total + _Z_95**2
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


@dataclass
class Tally:
    scenes: int = 0
    objects: int = 0
    attempts: int = 0
    successes: int = 0
    delivered: int = 0
    lost: int = 0
    multiple_picks: int = 0
    faults: int = 0
    cell_s: float = 0.0

    def summary(self) -> dict[str, Any]:
        return {
            "success_rate": self.successes / max(self.attempts, 1),
            "success_interval": wilson(self.successes, self.attempts),
            "completion_rate": self.delivered / max(self.objects, 1),
            "completion_interval": wilson(self.delivered, self.objects),
            "picks_per_hour": 3600 * self.successes / self.cell_s if self.cell_s > 0 else 0.0,
            **vars(self),
        }


def describe(summary: dict[str, Any]) -> str:
    """A summary as lines for people."""

    if summary["status"] != "finished":
        return f"{summary['status']}\nLog: {summary['log']}"

    def rate(name: str, hits: str, total: str) -> str:
        low, high = summary[f"{name}_interval"]
        return (
            f"{name.capitalize() + ' rate':<16}{summary[f'{name}_rate']:7.1%}  "
            f"{summary[hits]} of {summary[total]} {total}, 95% interval {low:.1%} to {high:.1%}"
        )

    return "\n".join(
        [
            rate("success", "successes", "attempts"),
            rate("completion", "delivered", "objects"),
            f"Picks per hour  {summary['picks_per_hour']:7.0f}",
            f"Multiple picks {summary['multiple_picks']}, objects lost {summary['lost']}, "
            f"faults {summary['faults']}",
            f"{'Simulated' if summary['simulated'] else 'Real'} cell. Log: {summary['log']}",
        ]
    )
