"""`clutternet`: a search for where the fingers fit, and a network that knows what they will hold.

It looks straight down first. Only if that gives no sure grasp does it search harder, and along
tilted approaches too.
"""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy.special import expit

from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_perception.clutter.offers import Offers, OfferSearch
from grasp_perception.clutter.slant import Slant
from grasp_perception.distinct import distinct_best
from grasp_perception.fixtures import doubted, likely_fixtures
from grasp_perception.learned.weights import NETWORKS, load_networks
from grasp_perception.view import View

SURE = 0.985
MIN_CHANCE = 0.1

_QUICK_OFFERS, _THOROUGH_OFFERS, _TILTED_OFFERS = 80, 320, 60
_TILT_RAD = np.radians(25)
_BEARINGS_RAD = np.arange(6) * np.pi / 3
_GRASPS = 10
_GRASPS_PER_TILT = 3


class ClutterNet:
    def __init__(self, gripper: GripperModel, weights: str | Path | None = None) -> None:
        self._gripper, self._search = gripper, OfferSearch(gripper)
        (self._network,) = load_networks(NETWORKS["clutternet"], weights)

    def propose(self, view: View) -> Detection:
        """What looks like a fixture may be an object at the edge of the view, so it comes last."""
        fixed = likely_fixtures(view)
        loose = self._propose_on(Slant(view.heights, view.targets & ~fixed))
        if loose.grasps:
            return loose
        rest = doubted(self._propose_on(Slant(view.heights, view.targets & fixed)))
        return Detection(rest.grasps, Counter(loose.rejected) + Counter(rest.rejected))

    def _propose_on(self, upright: Slant) -> Detection:
        if not upright.targets.any():
            return Detection([])
        quick = self._best(upright, _QUICK_OFFERS, _GRASPS)
        if any(grasp.score >= SURE for grasp in quick.grasps):
            return quick
        found = [self._best(upright, _THOROUGH_OFFERS, _GRASPS)]
        for bearing in _BEARINGS_RAD:
            slant = upright.tilted(_TILT_RAD, bearing)
            found.append(self._best(slant, _TILTED_OFFERS, _GRASPS_PER_TILT))
        return Detection([grasp for each in found for grasp in each.grasps], found[0].rejected)

    def _best(self, slant: Slant, offered: int, kept: int) -> Detection:
        if not slant.targets.any():
            return Detection([])
        offers = self._search.find(slant, offered)
        chances = self._chances(offers)
        likely = np.where(chances >= MIN_CHANCE, chances, 0)
        chosen = distinct_best(offers.candidates.center, offers.candidates.angle, likely, kept)
        grasps: list[Grasp] = [offers.grasp(i, float(chances[i]), self._gripper) for i in chosen]
        weak = int((likely == 0).sum())
        return Detection(grasps, {"no room for the fingers": offers.cramped, "weak hold": weak})

    def _chances(self, offers: Offers) -> Array:
        if not len(offers.sections):
            return np.zeros(0)
        return expit(self._network.run(offers.sections)[:, 0, 0, 0].astype(float))
