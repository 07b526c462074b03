"""Objects of known shape, and where they are seen to lie."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from pydantic import Field

from grasp_core.files import Model
from grasp_core.pose import Array, Pose
from grasp_core.shapes import Length, Point
from grasp_core.symmetry import Symmetry

# Corner i of a cuboid is on the + side of x, y and z where i has the bits 4, 2 and 1.
CORNER_SIGNS = np.array(list(product((-1, 1), repeat=3)))


class Workpiece(Model):
    """Its frame has its mesh's axes, and lies in the middle of the cuboid that bounds it."""

    name: str
    size: tuple[Length, Length, Length]
    center: Point  # of mass
    symmetry: Symmetry
    # Points spread evenly over it, in any order, each followed by its outward normal.
    surface: tuple[tuple[float, float, float, float, float, float], ...] = Field(
        min_length=100, max_length=20_000, repr=False
    )

    @cached_property
    def points(self) -> Array:
        return np.array(self.surface)[:, :3]

    @cached_property
    def normals(self) -> Array:
        return np.array(self.surface)[:, 3:]

    @cached_property
    def keypoints(self) -> Array:
        """(9, 3): the cuboid's corners, then the centre of mass, which no symmetry moves."""
        return np.vstack([CORNER_SIGNS * self.size / 2, self.center])

    def same_as(self, other: "Workpiece") -> bool:
        """Its surface's points are drawn at random, so they do not count."""
        same = (self.name, self.symmetry.root) == (other.name, other.symmetry.root)
        return same and bool(np.abs(self.keypoints - other.keypoints).max() < 1e-4)

    def look_alikes(self, camera_from_object: Pose) -> list[Pose]:
        """The poses that give the same picture. Of a round object's endless many, these are the
        ones in which a side of the cuboid squarely faces the camera."""
        center = camera_from_object.apply(self.center)
        rotations = camera_from_object.rotation @ self.symmetry.turns
        if (axis := self.symmetry.round_axis) is not None:
            for rotation in rotations:
                across = np.cross(center, rotation[:, axis])
                if length := np.linalg.norm(across):
                    rotation[:, axis - 1] = across / length
                    rotation[:, axis - 2] = np.cross(across / length, rotation[:, axis])
        return [Pose(rotation, center - rotation @ self.center) for rotation in rotations]


@dataclass(frozen=True)
class ObjectPose:
    workpiece: Workpiece
    pose: Pose  # camera_from_object
    score: float = 1.0
