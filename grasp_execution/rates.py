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


def in_words(hits: int, total: int) -> str:
    """With the 95% interval."""
    low, high = wilson(hits, total)
    return f"{hits} of {total}, {hits / max(total, 1):.1%} ({100 * low:.1f} to {100 * high:.1f})"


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

    return "\n".join(
        [
            f"Success rate     {in_words(summary['successes'], summary['attempts'])}",
            f"Completion rate  {in_words(summary['delivered'], summary['objects'])}",
            f"Picks per hour   {summary['picks_per_hour']:.0f}",
            f"Multiple picks {summary['multiple_picks']}, objects lost {summary['lost']}, "
            f"faults {summary['faults']}",
            *(
                f"{it['scenes']} of {summary['scenes']} scenes ended: {kind}"
                + (f" ({it['first']})" if it["first"] else "")
                for kind, it in summary["endings"].items()
            ),
            f"{'Simulated' if summary['simulated'] else 'Real'} cell. Log: {summary['log']}",
        ]
    )
