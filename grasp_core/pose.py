"""Rigid transforms."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from grasp_core.errors import InputError

Array = NDArray[Any]

# Loose enough for numbers typed with three decimals.
_UNIT_TOLERANCE = 1e-2


@dataclass(frozen=True, eq=False)
class Pose:
    """A transform `a_from_b`: it maps points in frame b to frame a, and is b's pose in a.

    The constructor trusts its arguments. The `from_` methods check theirs.
    """

    rotation: Array  # (3, 3)
    position: Array  # (3,), metres

    @staticmethod
    def identity() -> Pose:
        return Pose(np.eye(3), np.zeros(3))

    @staticmethod
    def from_matrix(matrix: ArrayLike) -> Pose:
        """From a homogeneous (4, 4) matrix."""
        values = np.array(matrix, dtype=float)
        if values.shape != (4, 4) or not np.isfinite(values).all():
            raise InputError(f"A pose needs a finite 4 x 4 matrix; got shape {values.shape}.")
        if not np.allclose(values[3], (0, 0, 0, 1), atol=1e-6):
            raise InputError("A pose matrix's last row must be 0, 0, 0, 1. Is it transposed?")
        rotation = values[:3, :3]
        orthonormal = np.allclose(rotation @ rotation.T, np.eye(3), atol=_UNIT_TOLERANCE)
        if not orthonormal or np.linalg.det(rotation) < 0:
            raise InputError("A pose matrix must hold a rotation; this one scales or mirrors.")
        return Pose(Rotation.from_matrix(rotation).as_matrix(), values[:3, 3])

    @staticmethod
    def from_quaternion(position: ArrayLike, quaternion: ArrayLike) -> Pose:
        """From a position and a unit quaternion x, y, z, w."""
        xyz, xyzw = np.array(position, dtype=float), np.array(quaternion, dtype=float)
        if xyz.shape != (3,) or xyzw.shape != (4,) or not np.isfinite([*xyz, *xyzw]).all():
            raise InputError("A pose needs 3 finite coordinates and 4 finite quaternion parts.")
        if abs(np.linalg.norm(xyzw) - 1) > _UNIT_TOLERANCE:
            raise InputError(f"The quaternion {xyzw.tolist()} does not have length 1.")
        return Pose(Rotation.from_quat(xyzw).as_matrix(), xyz)

    @staticmethod
    def from_rpy(position: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Pose:
        """From a position and roll, pitch, yaw about the fixed x, y, z axes, as in URDF."""
        return Pose(Rotation.from_euler("xyz", rpy).as_matrix(), np.array(position, dtype=float))

    @property
    def quaternion(self) -> Array:
        """x, y, z, w."""
        return Rotation.from_matrix(self.rotation).as_quat()

    def as_matrix(self) -> Array:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.rotation, self.position
        return matrix

    def inverse(self) -> Pose:
        return Pose(self.rotation.T, -self.rotation.T @ self.position)

    def apply(self, points: ArrayLike) -> Array:
        """Points (..., 3) of frame b, in frame a."""
        return np.asarray(points) @ self.rotation.T + self.position

    def advanced(self, distance: float) -> Pose:
        """This pose moved along its own z axis."""
        return Pose(self.rotation, self.position + distance * self.rotation[:, 2])

    def angle_to(self, other: Pose) -> float:
        """The angle of the rotation between the two poses."""
        return float(Rotation.from_matrix(self.rotation.T @ other.rotation).magnitude())

    def interpolate(self, other: Pose, fraction: float) -> Pose:
        """The pose that lies `fraction` of the straight way to `other`."""
        turn = Rotation.from_matrix(self.rotation.T @ other.rotation).as_rotvec()
        return Pose(
            self.rotation @ Rotation.from_rotvec(fraction * turn).as_matrix(),
            self.position + fraction * (other.position - self.position),
        )

    def __matmul__(self, other: Pose) -> Pose:
        return Pose(self.rotation @ other.rotation, self.apply(other.position))
