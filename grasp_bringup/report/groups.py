"""Runs of one setup, pooled, and what sets two such groups apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from grasp_bringup.report.runs import Attempt, Run, Setup
from grasp_execution.rates import Tally
from grasp_execution.stopwatch import Phase

_DETECTOR_KEYS = {"detector", "weights", "target"}
_CAUSES = {
    "empty": "closed on nothing",
    "dropped": "dropped on the way",
    "released": "released, but not into the bin",
    "fault": "protective stop or fault",
}
_RESAMPLES = 2000
_MIN_RESAMPLED = 10  # scenes; fewer would give an interval that is far too narrow

SceneKey = tuple[int, int]  # the seed, and the scene's number


@dataclass(frozen=True)
class Group:
    name: str
    runs: Sequence[Run]

    @property
    def setup(self) -> Setup:
        return self.runs[0].setup

    @cached_property
    def attempts(self) -> list[Attempt]:
        return [attempt for run in self.runs for attempt in run.attempts]

    @cached_property
    def counts(self) -> list[tuple[SceneKey, Tally]]:
        """Of each scene that was begun."""
        counts = []
        for run in self.runs:
            scenes = defaultdict[int, Tally](lambda: Tally(scenes=1, objects=self.setup.n))
            for scene in run.scenes:
                scenes[scene.scene].cell_s = scene.duration_s
            ended = set(scenes)
            for it in run.attempts:
                tally = scenes[it.scene]
                tally.attempts += 1
                tally.successes += it.success
                tally.delivered = min(tally.delivered + it.delivered, tally.objects)
                tally.multiple_picks += it.delivered > 1
                tally.lost += len(it.lost.split())
                tally.faults += it.outcome == "fault"
                tally.cell_s += 0 if it.scene in ended else sum(it.phases.values())
            counts += [((run.setup.seed, number), tally) for number, tally in scenes.items()]
        return counts

    @cached_property
    def summary(self) -> dict[str, Any]:
        totals = {key: sum(vars(it)[key] for _, it in self.counts) for key in vars(Tally())}
        return Tally(**totals).summary()

    @property
    def stops(self) -> list[str]:
        """Why those runs that did not finish ended."""
        return [run.status for run in self.runs if run.status != "finished"]

    @property
    def causes(self) -> list[tuple[str, int]]:
        failed = (it.outcome for it in self.attempts if not it.success)
        return Counter(_CAUSES.get(outcome, outcome) for outcome in failed).most_common()

    @property
    def endings(self) -> list[tuple[str, int]]:
        ends = (scene.ending.partition(":")[0] for run in self.runs for scene in run.scenes)
        return Counter(ends).most_common()

    @property
    def objects(self) -> list[tuple[str, int, int]]:
        """Each that an attempt failed on, with its failures and its attempts."""
        tried = Counter(it.aimed_at for it in self.attempts)
        failed = Counter(it.aimed_at for it in self.attempts if not it.success)
        return [(name or "unknown", count, tried[name]) for name, count in failed.most_common()]

    @property
    def phases(self) -> dict[Phase, float]:
        """Mean seconds."""
        count = max(len(self.attempts), 1)
        return {phase: sum(it.phases[phase] for it in self.attempts) / count for phase in Phase}


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """Runs that differ in nothing but their seed are pooled. A name tells what else varies."""
    pooled = defaultdict[str, list[Run]](list)
    for run in sorted(runs, key=lambda run: (run.setup.detector, run.setup.n)):
        pooled[run.setup.model_dump_json(exclude={"seed"})].append(run)
    facts = [_facts(same[0].setup) for same in pooled.values()]
    varying = [key for key in facts[0] if len({each.get(key) for each in facts}) > 1]
    return [
        Group(", ".join([same[0].setup.detector, *(f"{k} {own[k]}" for k in varying)]), same)
        for same, own in zip(pooled.values(), facts, strict=True)
    ]


def _facts(setup: Setup) -> dict[str, str]:
    """Flat, and with no more of a path than its last two parts."""
    fields = setup.model_dump(exclude={"detector", "seed", "speed", "simulation"})
    fields |= {f"{key} speed": it for key, it in setup.speed.items()} | setup.simulation
    return {key: "/".join(Path(str(value)).parts[-2:]) for key, value in fields.items()}


def comparisons(groups: Sequence[Group]) -> Iterator[dict[str, Any]]:
    """Of detectors that ran the same simulated scenes: the differences of their rates."""
    for first, second in combinations(groups, 2):
        ours, theirs = dict(first.counts), dict(second.counts)
        rest = [it.setup.model_dump(exclude={"seed", *_DETECTOR_KEYS}) for it in (first, second)]
        shared = sorted(ours.keys() & theirs.keys())
        if first.setup.simulated and rest[0] == rest[1] and shared:
            pairs = [(ours[key], theirs[key]) for key in shared]
            yield {
                "first": first.name,
                "second": second.name,
                "scenes": len(shared),
                "success": _difference(pairs, "successes", "attempts"),
                "completion": _difference(pairs, "delivered", "objects"),
            }


def _difference(pairs: Sequence[tuple[Tally, Tally]], hits: str, total: str) -> list[float]:
    """With a 95% interval from resampling whole scenes, as failures come in runs within one."""
    counts = np.array([[(vars(it)[hits], vars(it)[total]) for it in pair] for pair in pairs])
    even = np.full(len(pairs), 1 / len(pairs))
    draws = np.random.default_rng(0).multinomial(len(pairs), even, _RESAMPLES)
    sums = np.tensordot(np.vstack([np.ones(len(pairs)), draws]), counts, axes=1)
    rates = sums[..., 0] / sums[..., 1].clip(min=1)
    measured, *resampled = rates[:, 0] - rates[:, 1]
    if len(pairs) < _MIN_RESAMPLED:
        return [float(measured)]
    return [float(measured), *np.quantile(resampled, (0.025, 0.975)).tolist()]
