"""Placed primitives, as the robot, gripper, object and cell files write them."""

from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from grasp_core.files import Model
from grasp_core.pose import Array, Pose

MAX_LENGTH_M = 10.0


def _in_metres(value: float) -> float:
    if abs(value) > MAX_LENGTH_M:
        raise ValueError("lengths are in metres, and this is over 10 m")
    return value


def _in_radians(value: float) -> float:
    if abs(value) > 2 * np.pi + 1e-3:
        raise ValueError("angles are in radians, and this is over a full turn")
    return value


Metres = Annotated[float, AfterValidator(_in_metres)]
Length = Annotated[Metres, Field(gt=0)]
Radians = Annotated[float, AfterValidator(_in_radians)]
Point = tuple[Metres, Metres, Metres]


class Placement(Model):
    """A pose, written as in URDF."""

    xyz: Point = (0, 0, 0)
    rpy: tuple[Radians, Radians, Radians] = (0, 0, 0)

    @property
    def pose(self) -> Pose:
        return Pose.from_rpy(self.xyz, self.rpy)


class Shape(Placement):
    """One primitive, centred on its pose. Cylinders and capsules lie along z."""

    box: tuple[Length, Length, Length] | None = None  # edge lengths
    cylinder: tuple[Length, Length] | None = None  # radius, length
    capsule: tuple[Length, Length] | None = None  # radius, length between the caps' centres
    sphere: Length | None = None  # radius

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (
            sum(size is not None for size in (self.box, self.cylinder, self.capsule, self.sphere))
            != 1
        ):
            raise ValueError("give exactly one of box, cylinder, capsule and sphere")
        return self

    @property
    def kind(self) -> str:
        return next(
            kind for kind in ("box", "cylinder", "capsule", "sphere") if getattr(self, kind)
        )

    @property
    def radius_and_length(self) -> tuple[float, float]:
        """Of a round shape, without its caps."""
        return self.cylinder or self.capsule or (self.sphere or 0.0, 0.0)

    @property
    def half_extents(self) -> Array:
        """Half the edges of the bounding box, in the shape's own frame."""
        if self.box:
            return np.array(self.box) / 2
        radius, length = self.radius_and_length
        return np.array([radius, radius, length / 2 + (0 if self.cylinder else radius)])


class Volume(Model):
    """A box along the base frame's axes."""

    min: Point
    max: Point

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if (self.size <= 0).any():
            raise ValueError("min must be below max on every axis")
        return self

    @property
    def size(self) -> Array:
        return np.subtract(self.max, self.min)

    @property
    def center(self) -> Array:
        return np.add(self.max, self.min) / 2

    @property
    def shape(self) -> Shape:
        return Shape(box=tuple(self.size), xyz=tuple(self.center))

    def contains(self, points: Array) -> Array:
        """For points (..., 3), whether each is inside."""
        return np.asarray(((points >= self.min) & (points <= self.max)).all(axis=-1))
