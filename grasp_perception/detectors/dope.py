"""`dope`: find each known workpiece's pose, and take it across its axis near its centre of mass."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from grasp_core.errors import UnknownNameError
from grasp_core.grasp import Detection
from grasp_core.gripper import GripperModel
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_core.workpiece import ObjectPose
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.weights import NETWORKS, load_networks
from grasp_perception.poses.finder import PoseFinder
from grasp_perception.poses.locating import locate
from grasp_perception.view import View

_SHIFTS = np.array([0, -0.12, 0.12, -0.24, 0.24])  # of its length, from the centre of mass
_LEVER_M = 0.025  # a grasp this far from the centre of mass has half the score
_ROOMS_M = {0.03: 1.0, 0.016: 0.8}  # between the open fingers and the workpiece, and its score
_POINTS = 1000
_MAX_RISE = np.sin(np.radians(50))  # of an axis that still counts as lying
_ON_TOP_M = 0.008
_BURIED_TRUST = 0.02  # if it were covered all over


class Dope:
    def __init__(
        self, gripper: GripperModel, weights: str | Path | None = None, target: str | None = None
    ) -> None:
        self._finder = PoseFinder(*load_networks(NETWORKS["dope"], weights))
        self._gripper, self._fitter = gripper, Fitter(gripper)
        named = {it.name.lower(): it.name for it in self._finder.workpieces}
        self._target = target and named.get(target.strip().lower())
        if target and not self._target:
            raise UnknownNameError("target", target, named.values())

    def locate(self, view: View) -> list[ObjectPose]:
        return locate(self._finder, view.frame, view.heights.table_from_camera)

    def propose(self, view: View) -> Detection:
        wanted = [it for it in view.objects if self._target in (None, "", it.workpiece.name)]
        if not wanted:
            return Detection([], {f"no {self._target or 'workpiece'} in sight": 1})
        rectangles = [each for found in wanted for each in self._across(found, view)]
        middles = np.reshape([(each.x, each.y) for each in rectangles], (-1, 2))
        on_targets = view.heights.sample(view.targets, middles, False)
        return self._fitter.fit(list(compress(rectangles, on_targets)), view.heights)

    def _across(self, found: ObjectPose, view: View) -> Iterator[Rectangle]:
        """In metres on the table."""
        workpiece, heights, pad = found.workpiece, view.heights, self._gripper.face.width
        pose = heights.table_from_camera @ found.pose
        points, center = pose.apply(workpiece.points[:_POINTS]), pose.apply(workpiece.center)[:2]
        above = heights.sample(heights.surface, points[:, :2], 0) - points[:, 2].max()
        covered = np.mean(above > _ON_TOP_M)
        for axis, length in _lying_axes(pose.rotation, workpiece.size):
            closing = np.array([-axis[1], axis[0]])
            along, across = ((points[:, :2] - center) @ np.column_stack([axis, closing])).T
            angle = float(np.arctan2(closing[1], closing[0]))
            for shift in (length * _SHIFTS).tolist():
                if not (between := across[np.abs(along - shift) < pad / 2]).size:
                    continue
                low, high = between.min(), between.max()
                x, y = center + shift * axis + (low + high) / 2 * closing
                score = found.score * _BURIED_TRUST**covered / (1 + (shift / _LEVER_M) ** 2)
                for room, trust in _ROOMS_M.items():
                    yield Rectangle(
                        x, y, high - low + room, pad, angle, score * trust, workpiece.name
                    )


def _lying_axes(rotation: Array, size: tuple[float, ...]) -> Iterator[tuple[Array, float]]:
    """The direction on the table and the length of the longest lying axis, and of any other that
    is nearly as long."""
    lying = [axis for axis in range(3) if abs(rotation[2, axis]) < _MAX_RISE]
    for axis in lying:
        if size[axis] > 0.7 * max(size[other] for other in lying):
            level = np.linalg.norm(rotation[:2, axis])
            yield rotation[:2, axis] / level, size[axis] * float(level)
