"""Frame in, filtered grasps out: the steps around every detector."""

from collections import Counter
from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import map_workspace
from grasp_core.pose import Array
from grasp_core.shapes import Volume
from grasp_perception.filter import GraspFilter
from grasp_perception.pointing import cells_at
from grasp_perception.support import map_support
from grasp_perception.view import Proposer, View

_HEAP_BYTES = 30 * 2**20


class Pipeline:
    def __init__(self, proposer: Proposer, gripper: GripperModel, workspace: Volume | None) -> None:
        self._proposer = proposer
        self._filter = GraspFilter(gripper)
        self._threads = ThreadpoolController()
        self._workspace, self._cup = workspace, bool(gripper.cup)
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Until then, it
        # maps each frame's arrays anew, which takes a quarter of the time.
        np.empty(_HEAP_BYTES, np.uint8)

    def detect(
        self, frame: Frame, mask: Array | None = None, point: tuple[float, float] | None = None
    ) -> Detection:
        # NumPy's threads spin after each product, and take the cores from the networks.
        with self._threads.limit(limits=1, user_api="blas"):
            return self._detect(frame, mask, point)

    def _detect(
        self, frame: Frame, mask: Array | None, point: tuple[float, float] | None
    ) -> Detection:
        if mask is not None and mask.shape != frame.depth.shape:
            raise InputError(f"The mask's shape is {mask.shape}, the image's {frame.depth.shape}.")
        if not frame.depth.any():
            return Detection([], {"no depth": 1})
        workspace = self._workspace
        heights = map_workspace(frame, workspace) if workspace else map_support(frame, self._cup)
        if heights is None:
            return Detection([], {"no support plane": 1})
        view = View.of(frame, heights)
        if locate := getattr(self._proposer, "locate", None):
            view = view.with_objects(locate(view))
        return replace(self._grasps_in(view, mask, point), objects=view.objects)

    def _grasps_in(
        self, view: View, mask: Array | None, point: tuple[float, float] | None
    ) -> Detection:
        if not view.targets.any():
            return Detection([], {"empty table": 1})
        if mask is not None:
            view = replace(view, targets=view.on_targets(mask != 0))
            if not view.targets.any():
                return Detection([], {"nothing in the mask": 1})
        if point is not None:
            view = replace(view, targets=cells_at(view, point))
            if not view.targets.any():
                return Detection([], {"nothing at the point": 1})

        proposed = self._proposer.propose(view)
        if not isinstance(proposed, Detection) or not all(
            isinstance(it, Grasp) for it in proposed.grasps
        ):
            name = type(self._proposer).__name__
            raise InputError(f"{name}.propose must return Detection([Grasp(...), ...]).")
        passed = self._filter.apply(proposed.grasps, view)
        grasps = [replace(grasp, stamp=view.frame.stamp) for grasp in passed.grasps]
        rejected = Counter(proposed.rejected) + Counter(passed.rejected)
        reasons = dict(rejected) if grasps or rejected else {"none proposed": 1}
        return Detection(grasps, reasons, proposed.draw_maps)
