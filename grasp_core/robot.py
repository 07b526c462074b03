"""An arm, as its file describes it."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from grasp_core.files import Model, find_config, read_yaml, validate
from grasp_core.links import Joint, Link, check_tree, link_transforms
from grasp_core.pose import Array
from grasp_core.shapes import Radians

FLANGE = "tool0"


class ArmJoint(Joint):
    limits: tuple[Radians, Radians]
    speed: PositiveFloat = Field(le=20)  # rad/s
    effort: PositiveFloat  # N m


class ArmLink(Link):
    joint: ArmJoint | None = None


class Robot(Model):
    """A six-axis arm. The first link is the base frame; z of `tool0` points out of the flange."""

    name: str
    action: str  # the driver's FollowJointTrajectory action
    home: tuple[Radians, ...]  # tool down over the table; the planner keeps to this posture
    links: tuple[ArmLink, ...] = Field(min_length=1)
    touching: tuple[tuple[str, str], ...] = ()  # links, beyond neighbours, whose shapes overlap

    @model_validator(mode="after")
    def _is_an_arm(self) -> Self:
        check_tree(self.links)
        if [joint.type for joint in self.joints] != ["revolute"] * 6 or len(self.home) != 6:
            raise ValueError("an arm needs six revolute joints, and six angles for home")
        names = {link.name for link in self.links}
        if missing := {FLANGE, *(name for pair in self.touching for name in pair)} - names:
            raise ValueError(f"there is no link named {min(missing)!r}")
        lower, upper = self.limits
        if not ((lower <= self.home) & (self.home <= upper)).all():
            raise ValueError("home must be inside the joint limits")
        return self

    @property
    def base_frame(self) -> str:
        return self.links[0].name

    @property
    def joints(self) -> list[ArmJoint]:
        return [link.joint for link in self.links if link.joint]

    @property
    def joint_names(self) -> list[str]:
        return [joint.name for joint in self.joints]

    @property
    def limits(self) -> Array:
        """(2, 6): the lower and the upper limits."""
        return np.array([joint.limits for joint in self.joints]).T

    @property
    def speeds(self) -> Array:
        return np.array([joint.speed for joint in self.joints])

    def base_from_links(self, joints: Array) -> dict[str, Array]:
        """Each link's transforms (..., 4, 4), for joint angles (..., 6)."""
        angles = np.moveaxis(np.asarray(joints), -1, 0)
        return link_transforms(self.links, dict(zip(self.joint_names, angles, strict=True)))


def load_robot(name: str | Path) -> Robot:
    path = find_config("robot", name)
    return validate(Robot, read_yaml(path), path)
