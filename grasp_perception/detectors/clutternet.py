"""`clutternet`: a search for where the fingers fit, and a network that knows what they will hold.

It looks straight down first. Only if that gives no sure grasp does it search harder, and then
along tilted approaches.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.clutter.offers import Offers, OfferSearch
from grasp_perception.clutter.slant import Slant
from grasp_perception.detectors.antipodal.quality import assess
from grasp_perception.distinct import distinct_best
from grasp_perception.filter import GraspFilter
from grasp_perception.fixtures import doubted, likely_fixtures
from grasp_perception.learned.weights import NETWORKS, load_networks
from grasp_perception.view import View

SURE = 0.99  # ends the search
FAIR = 0.85  # is not worth a tilted one
MIN_CHANCE = 0.3

_RULES_WEIGHT, _RULES_FLOOR, _RULES_USUAL = 0.6, 0.04, 0.6
_UNSEEN_M, _GRAZING_COST = 0.007, 0.7  # a fingertip this low may land on a wire lost in the noise
_TILT_RAD = np.radians(25)
_BEARINGS_RAD = np.arange(6) * np.pi / 3
_SIGHT_TILT_RAD = np.radians((8, 40))


@dataclass(frozen=True)
class _Effort:
    offers: int  # that the network judges
    finalists: int  # of them, that it judges again in three mirror images
    grasps: int  # that are kept of those


_QUICK, _THOROUGH, _TILTED = _Effort(56, 6, 6), _Effort(256, 14, 8), _Effort(48, 3, 2)


class ClutterNet:
    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        self._gripper, self._search = gripper, OfferSearch(gripper)
        self._filter = GraspFilter(gripper)
        (self._network,) = load_networks(NETWORKS["clutternet"], weights)

    def propose(self, view: View) -> Detection:
        """What looks like a fixture may be an object at the edge of the view, so it comes last."""
        fixed = likely_fixtures(view)
        loose = self._propose_on(replace(view, targets=view.targets & ~fixed))
        if loose.grasps:
            return loose
        rest = doubted(self._propose_on(replace(view, targets=view.targets & fixed)))
        return Detection(rest.grasps, Counter(loose.rejected) + Counter(rest.rejected))

    def _propose_on(self, view: View) -> Detection:
        if not view.targets.any():
            return Detection([])
        upright, objection = Slant(view.heights, view.targets), self._filter.judge(view)
        quick = self._best(upright, _QUICK, lambda grasp: None)
        if any(grasp.score >= SURE and not objection(grasp) for grasp in quick.grasps):
            return quick
        found = self._best(upright, _THOROUGH, objection)
        if any(grasp.score >= FAIR for grasp in found.grasps):
            return found
        slants = (upright.tilted(*approach) for approach in _tilted_approaches(view))
        tilted = [grasp for it in slants for grasp in self._best(it, _TILTED, objection).grasps]
        return replace(found, grasps=found.grasps + tilted)

    def _best(
        self, slant: Slant, effort: _Effort, objection: Callable[[Grasp], str | None]
    ) -> Detection:
        if not slant.targets.any():
            return Detection([])
        offers = self._search.find(slant, effort.offers)
        rejected = Counter({"no room for the fingers": offers.cramped})
        if not len(offers.sections):
            return Detection([], rejected)
        first, chances = self._chances(offers, effort.finalists)
        rejected["weak hold"] = int((first < MIN_CHANCE).sum())
        grasps: list[Grasp] = []

        def admit(index: int) -> bool:
            grasp = offers.grasp(index, float(chances[index]), self._gripper)
            if reason := objection(grasp):
                rejected[reason] += 1
            else:
                grasps.append(grasp)
            return not reason

        places, likely = offers.candidates, chances * (chances >= MIN_CHANCE)
        distinct_best(places.center, places.angle, likely, effort.grasps, admit)
        return Detection(grasps, rejected)

    def _chances(self, offers: Offers, finalists: int) -> tuple[Array, Array]:
        """At first sight, and at the second, which is 0 for all but the finalists.

        The best of many is partly the network's error, and that differs in a mirror image.
        """
        logits, places = self._logits(offers.sections), offers.candidates
        prior = self._prior(offers)
        first, second = expit(logits + prior), np.zeros(len(logits))
        best = np.argsort(-first)[: finalists // 2]
        chosen = np.union1d(best, distinct_best(places.center, places.angle, first, finalists))
        own = offers.sections[chosen]
        mirrored = self._logits(np.concatenate([np.flip(own, axes) for axes in (2, 3, (2, 3))]))
        mean = (logits[chosen] + mirrored.reshape(3, -1).sum(axis=0)) / 4
        second[chosen] = expit(mean + prior[chosen])
        return first, second

    def _prior(self, offers: Offers) -> Array:
        """Logits from `antipodal`'s rules. They know of balance and of what lies on top, which the
        network learns only from rare failures. They do not apply to a tilted map."""
        if offers.slant.tilt:
            return np.full(len(offers.widths), _RULES_WEIGHT * np.log(_RULES_FLOOR / _RULES_USUAL))
        rules = assess(offers.candidates, offers.slant.heights, self._gripper)[0]
        grazing = offers.candidates.tip < _UNSEEN_M
        return (
            _RULES_WEIGHT * np.log((rules + _RULES_FLOOR) / _RULES_USUAL) - _GRAZING_COST * grazing
        )

    def _logits(self, sections: Array) -> Array:
        return self._network.run(sections)[:, 0, 0, 0].astype(float)


def _tilted_approaches(view: View) -> list[tuple[float, float]]:
    """Tilts and bearings: a ring, and the line of sight to the top, along which no shadow lies."""
    heights = view.heights
    row, column = np.unravel_index((heights.surface * view.targets).argmax(), view.targets.shape)
    top = *heights.to_table(column, row), heights.surface[row, column]
    x, y, z = heights.table_from_camera.position - top
    sight = float(np.clip(np.arctan2(np.hypot(x, y), z), *_SIGHT_TILT_RAD)), np.arctan2(y, x)
    return [sight, *((_TILT_RAD, bearing) for bearing in _BEARINGS_RAD)]
