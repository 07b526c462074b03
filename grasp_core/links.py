"""Trees of links and joints, and their forward kinematics."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from grasp_core.files import Model
from grasp_core.pose import Array, Pose
from grasp_core.shapes import Placement, Shape


class Joint(Model):
    name: str
    type: Literal["revolute", "prismatic"] = "revolute"
    axis: tuple[float, float, float] = (0, 0, 1)

    @model_validator(mode="after")
    def _unit_axis(self) -> Self:
        if abs(np.linalg.norm(self.axis) - 1) > 1e-6:
            raise ValueError("the axis must have length 1")
        return self

    def motion(self, position: ArrayLike) -> Array:
        """The transforms (..., 4, 4) across the joint, at positions of shape (...)."""
        amount = np.asarray(position, dtype=float)[..., None, None]
        x, y, z = self.axis
        twist = np.zeros((4, 4))
        if self.type == "prismatic":
            twist[:3, 3] = self.axis
            return np.eye(4) + amount * twist
        twist[:3, :3] = [[0, -z, y], [z, 0, -x], [-y, x, 0]]
        return np.eye(4) + np.sin(amount) * twist + (1 - np.cos(amount)) * (twist @ twist)


class Link(Placement):
    """A link, placed in its parent as it is with its joint, if it has one, at zero."""

    name: str
    parent: str = ""
    joint: Joint | None = None
    shapes: tuple[Shape, ...] = ()

    @cached_property
    def _at_zero(self) -> Array:
        return self.pose.as_matrix()

    def parent_from_link(self, positions: Mapping[str, ArrayLike]) -> Array:
        """(..., 4, 4), for joint positions by name."""
        if self.joint is None:
            return self._at_zero
        return self._at_zero @ self.joint.motion(positions[self.joint.name])


def check_tree(links: Sequence[Link]) -> None:
    """Raises ValueError unless the first link is the root and each other follows its parent."""
    names = [link.name for link in links]
    joints = [link.joint.name for link in links if link.joint]
    if len(set(names)) < len(names) or len(set(joints)) < len(joints):
        raise ValueError("two links or two joints have the same name")
    if links[0].parent or links[0].joint:
        raise ValueError("the first link is the root: it has no parent and no joint")
    for index, link in enumerate(links[1:], start=1):
        if link.parent not in names[:index]:
            raise ValueError(f"the parent of {link.name!r} must be a link listed before it")


def link_transforms(links: Sequence[Link], positions: Mapping[str, ArrayLike]) -> dict[str, Array]:
    """Each link's transforms (..., 4, 4) to the frame that the root is placed in."""
    transforms = {"": np.eye(4)}
    for link in links:
        transforms[link.name] = transforms[link.parent] @ link.parent_from_link(positions)
    return transforms


def as_pose(transform: Array) -> Pose:
    """A transform that forward kinematics gave, which needs no checking."""
    return Pose(transform[:3, :3], transform[:3, 3])
