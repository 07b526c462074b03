"""Measuring a calibration against new views of the board, to catch a bumped camera."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.boards import Board
from calibration.refinement import BOARD
from calibration.solver import solve
from calibration.uncertainty import Uncertainty
from calibration.views import Sample
from grasp_core.frame import Intrinsics
from grasp_core.pose import Pose

# What a grasp forgives: 2 mm, and the angle that makes as much at 0.6 m.
TOLERANCE = Uncertainty(0.002, np.radians(0.2))


@dataclass(frozen=True)
class Check:
    shift: float  # metres between the calibrated camera pose and the one that the views give
    turn: float  # radians between them
    error_px: float  # median over views of the RMS error under the calibration
    uncertainty: Uncertainty  # of `shift` and `turn`
    moved: bool  # by more than the tolerance and the uncertainty together

    def __str__(self) -> str:
        verdict = "The camera has moved: calibrate again" if self.moved else "No change is seen"
        return (
            f"{verdict}. It is {self.shift * 1000:.2f} mm and {np.degrees(self.turn):.3f} degrees "
            f"from its calibration ({self.error_px:.2f} px), measured to {self.uncertainty}."
        )


def check(
    samples: Sequence[Sample],
    board: Board,
    intrinsics: Intrinsics,
    mount: str,
    parent_from_camera: Pose,
    tolerance: Uncertainty = TOLERANCE,
) -> Check:
    """The board may be anywhere, so this needs views that `solve` accepts, or refuses too."""
    now = solve(samples, board, intrinsics, mount)
    shift = float(np.linalg.norm(now.parent_from_camera.position - parent_from_camera.position))
    turn = now.parent_from_camera.angle_to(parent_from_camera)

    calibrated = replace(now.estimate, parent_from_camera=parent_from_camera)
    errors = now.problem.errors(now.problem.refine(calibrated, BOARD))
    moved = (
        shift > tolerance.position + now.uncertainty.position
        or turn > tolerance.rotation + now.uncertainty.rotation
    )
    return Check(shift, turn, float(np.median(errors)), now.uncertainty, bool(moved))
