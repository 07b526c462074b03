"""What the simulator knows about a picture: each object's box, and the grasps that hold."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from grasp_core.grasp import Grasp, lift
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.detectors.antipodal import Antipodal
from grasp_perception.filter import GraspFilter
from grasp_perception.view import View
from grasp_sim.bodies import Body
from grasp_sim.probe import Probe
from grasp_sim.world import World

_TRIES_PER_OBJECT = 6
_MIN_SCORE = 0.03
_MIN_SHARE_OF_BEST = 0.2


def footprint(body: Body) -> Rectangle:
    """The tightest box around the whole object, seen from above, in metres on the table."""
    box = cv2.minAreaRect(1000 * body.corners()[:, :2].astype(np.float32))
    return replace(Rectangle.from_corners(cv2.boxPoints(box) / 1000), label=body.item.name)


class GraspLabeller:
    """Proposes grasps on the true geometry, and keeps those that lift their object."""

    def __init__(self, world: World) -> None:
        self._world, self._gripper = world, world.cell.gripper_model
        self._search, self._filter = Antipodal(self._gripper), GraspFilter(self._gripper)

    def label(self, truth: View, owners: Array) -> Iterator[tuple[Body, Rectangle]]:
        """In metres on the table. `owners` numbers the body in each of the map's cells from 1."""
        probe = Probe(self._world)
        for number, body in enumerate(self._world.bodies, start=1):
            for grasp in self._candidates(
                replace(truth, targets=truth.targets & (owners == number))
            ):
                if probe.lifted_by(grasp) is body:
                    (x, y, _), closing = grasp.pose.position.tolist(), grasp.pose.rotation[:, 0]
                    angle = float(np.arctan2(closing[1], closing[0]))
                    yield body, Rectangle(x, y, grasp.opening, 2 * self._gripper.face.width, angle)

    def _candidates(self, view: View) -> list[Grasp]:
        if not view.targets.any():
            return []
        assert view.frame.base_from_camera
        proposed = self._search.propose(view).grasps
        best = max((grasp.score for grasp in proposed), default=0)
        lowest = max(_MIN_SCORE, _MIN_SHARE_OF_BEST * best)
        passed = self._filter.apply([g for g in proposed if g.score >= lowest], view).grasps
        return [lift(grasp, view.frame.base_from_camera) for grasp in passed[:_TRIES_PER_OBJECT]]
