"""Grasps, and what a detector returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from grasp_core.errors import InputError
from grasp_core.pose import Array, Pose
from grasp_core.workpiece import ObjectPose


@dataclass(frozen=True)
class Grasp:
    """The origin lies midway between the pads' centres as they touch; +z approaches, +x closes."""

    pose: Pose
    opening: float  # the gap to approach with
    score: float  # in [0, 1]
    width: float = 0.0  # the gap expected when the pads touch; 0 if unknown
    label: str = ""
    stamp: float = 0.0  # of the image
    reach: float = 0.0  # how far the object extends from here; 0 if unknown

    def __post_init__(self) -> None:
        if not isinstance(self.pose, Pose):
            raise InputError("A grasp's pose must be a Pose, such as Pose.from_matrix(matrix).")
        finite = np.isfinite(self.pose.position).all() and np.isfinite(self.pose.rotation).all()
        finite &= 0 <= self.reach < np.inf
        if not (finite and 0 <= self.score <= 1 and 0 <= self.width <= self.opening < np.inf):
            raise InputError(
                "A grasp needs a finite pose and reach, a score in [0, 1] and 0 <= width <= "
                f"opening; got score {self.score}, width {self.width} and opening {self.opening}."
            )


@dataclass(frozen=True)
class Detection:
    """The grasps in one frame, best first, and how many were rejected for each reason."""

    grasps: list[Grasp]
    rejected: Mapping[str, int] = field(default_factory=dict)
    draw_maps: Callable[[], Array] | None = None  # an RGB picture of what a network made of it
    objects: Sequence[ObjectPose] = ()  # from a detector of poses, best first

    def reasons(self) -> str:
        """The rejections in words, most frequent first."""
        ranked = sorted(self.rejected.items(), key=lambda item: -item[1])
        return ", ".join(f"{reason}: {count}" for reason, count in ranked)


def lift(grasp: Grasp, base_from_camera: Pose) -> Grasp:
    """The same grasp in the base frame."""
    return replace(grasp, pose=base_from_camera @ grasp.pose)
