"""How far a result may be from the truth, judged by how much it depends on each part of the data.

The jackknife assumes nothing about where a view's error comes from, so it covers the arm's error
as well as the corners'. It cannot see an error that all views share.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from grasp_core.pose import Array

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Uncertainty:
    """Each bounds the length of the camera pose's error, with 95% confidence."""

    position: float  # metres
    rotation: float  # radians

    @staticmethod
    def from_steps(steps: Array) -> "Uncertainty":
        """From how the pose moves and turns, (n, 6), when each part of the data is left out."""
        return Uncertainty(jackknife_radius(steps[:, :3]), jackknife_radius(steps[:, 3:6]))

    def __str__(self) -> str:
        return f"{self.position * 1000:.2f} mm and {np.degrees(self.rotation):.3f} degrees"


def jackknife_radius(steps: Array) -> float:
    """The radius that holds the error of a vector, from its leave-one-out values (n, d)."""
    count = len(steps)
    centred = steps - steps.mean(axis=0)
    covariance = centred.T @ centred * (count - 1) / count
    variance = np.trace(covariance)
    if variance == 0:
        return 0.0
    # Satterthwaite's match of a squared length to a chi-square, whose scale is itself estimated.
    dimensions = variance**2 / (covariance**2).sum()
    return float(np.sqrt(variance * fdtri(dimensions, dimensions * (count - 1), CONFIDENCE)))
