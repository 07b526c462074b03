"""A parallel gripper or a suction cup, as its file describes it."""

from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, model_validator

from grasp_core.files import Model, find_config, read_yaml, validate
from grasp_core.grasp import Grasp
from grasp_core.links import Link, as_pose, check_tree, link_transforms
from grasp_core.pose import Array, Pose
from grasp_core.shapes import Length, Point, Shape

_THINNEST_HELD_M = 0.0015


class Pad(Model):
    """The gripping face on the +x side. The other one mirrors it."""

    link: str
    center: Point  # in that link
    width: Length  # along y
    length: Length  # along z, to the fingertip


class Cup(Model):
    link: str  # its last shape is the cup itself
    center: Point  # of the lip, in that link
    radius: Length
    press: Length  # how far the cup is pushed past the surface, into its spring


class GripperModel(Model):
    """The first link is the gripper's base, in which +z is the approach and x the closing axis.

    Every joint takes the same position, from 0 (open) to `closed`; axes give the directions.
    The first joint is the one that the driver reports and is commanded by. A cup has no
    joints, and `closed` is the command that turns its vacuum on.
    """

    name: str
    action: str  # the driver's GripperCommand action
    closed: PositiveFloat  # rad or m
    force: PositiveFloat  # N on each pad, or the cup's pull
    speed: PositiveFloat = 0.1  # m/s at which the gap changes
    binary: bool = False  # it is only ever fully open or closing
    pad: Pad | None = None
    cup: Cup | None = None
    links: tuple[Link, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _closes(self) -> Self:
        check_tree(self.links)
        if bool(self.pad) == bool(self.cup) or bool(self.cup) == bool(self.joint_names):
            raise ValueError("give either a pad and the fingers' joints, or a cup and no joints")
        if self.face.link not in [link.name for link in self.links]:
            raise ValueError(f"there is no link named {self.face.link!r}")
        _, gaps, _ = self._stroke
        if self.pad and (not (np.diff(gaps) < 0).all() or gaps[-1] < -1e-3):
            raise ValueError("the pad must move from +x to x = 0 as the joints go from 0 to closed")
        return self

    @property
    def joint_names(self) -> list[str]:
        return [link.joint.name for link in self.links if link.joint]

    @cached_property
    def face(self) -> Pad:
        """What touches the object. A cup counts as a pad that is as wide as it, and not long."""
        if self.cup:
            cup = self.cup
            return Pad(link=cup.link, center=cup.center, width=2 * cup.radius, length=2 * cup.press)
        assert self.pad
        return self.pad

    @cached_property
    def _stroke(self) -> tuple[Array, Array, Array]:
        """Joint positions from open to closed, with the gap and the pads' z at each."""
        positions = np.linspace(0, self.closed, 65)
        pad = self._base_from_links(positions)[self.face.link] @ (*self.face.center, 1)
        pad = np.broadcast_to(pad, (len(positions), 4))
        return positions, 2 * pad[:, 0], pad[:, 2]

    def _base_from_links(self, position: ArrayLike) -> dict[str, Array]:
        return link_transforms(self.links, dict.fromkeys(self.joint_names, position))

    @property
    def max_opening(self) -> float:
        return self.opening_at(0.0)

    def opening_at(self, position: float) -> float:
        positions, gaps, _ = self._stroke
        return max(0.0, float(np.interp(position, positions, gaps)))

    def position_at(self, opening: float) -> float:
        positions, gaps, _ = self._stroke
        return 0.0 if self.cup else float(np.interp(opening, gaps[::-1], positions[::-1]))

    def holds_at(self, opening: float) -> bool:
        """Whether fingers that were told to close, and stand at `opening`, have something."""
        return opening > self.opening_at(self.closed) + _THINNEST_HELD_M

    def advance(self, opening: ArrayLike) -> Array:
        """How much further along the approach the pads are at `opening` than when fully open."""
        _, gaps, reach = self._stroke
        return np.interp(np.asarray(opening), gaps[::-1], reach[::-1]) - reach[0]

    @property
    def base_from_tool(self) -> Pose:
        """The tool frame, in the gripper's base: midway between the pads' centres when open."""
        return Pose.identity().advanced(self._stroke[2][0])

    def tool_pose(self, grasp: Grasp) -> Pose:
        """Where the tool goes so that the closing pads arrive at `grasp`, in the grasp's frame."""
        if self.cup:
            return grasp.pose.advanced(self.cup.press)
        return grasp.pose.advanced(-float(self.advance(grasp.width or grasp.opening)))

    def shapes_at(self, opening: float) -> list[tuple[Pose, Shape]]:
        """Every shape with its pose in the tool frame."""
        base_from = self._base_from_links(self.position_at(opening))
        tool_from_base = self.base_from_tool.inverse()
        return [
            (tool_from_base @ as_pose(base_from[link.name]) @ shape.pose, shape)
            for link in self.links
            for shape in link.shapes
        ]


def load_gripper(name: str | Path) -> GripperModel:
    path = find_config("gripper", name)
    return validate(GripperModel, read_yaml(path), path)
