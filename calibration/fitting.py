"""Choosing the views to trust, and the model to fit to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration import refusals
from calibration.boards import Board
from calibration.closed_form import Mount, Start
from calibration.refinement import BOARD, CAMERA, LENS, SCALE, Estimate, Problem, lens_of
from calibration.refusals import RefusedError
from calibration.uncertainty import Uncertainty, jackknife_radius
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose

# The median left-out error over the focal length: 4.3 px at fx = 615, or 3.5 mm at 0.5 m.
MAX_HOLDOUT_RAD = 0.007
# A view is an outlier when its error exceeds this, and a multiple of the typical error: of the
# median under the fit, or of the median when left out, which fitting has not shrunk.
_OUTLIER_PX = 1.0
_OUTLIER_MEDIANS = 5.0
_OUTLIER_HOLDOUTS = 4.0
# Refined intrinsics are recommended when they leave less than this share of the left-out error.
_BETTER_LENS = 0.6
# Allowing for the arm's error gives a better pose. Where it raises the left-out error by more than
# this factor, the residuals have another source, such as the lens, and the plain fit is kept.
_SLIP_COST = 1.2
# A difference is taken as real when it is this many times its 95% bound.
_SIGNIFICANT = 1.5

POSES = CAMERA + BOARD
_EVERYTHING = POSES + SCALE + LENS
MOVING = (
    "Most likely samples were taken while the arm was moving, or the camera or board is loose. "
    "Fasten both, and sample at rest."
)


@dataclass(frozen=True, eq=False)
class Fit:
    estimate: Estimate
    steps: Array  # to the fit without each view
    errors: Array  # of each view under that fit
    uncertainty: Uncertainty
    warnings: tuple[str, ...] = ()

    @property
    def holdout_px(self) -> float:
        return float(np.median(self.errors))


def find_inliers(
    problem: Problem, start: Start, intrinsics: Intrinsics, free: Sequence[int]
) -> tuple[Estimate, Array]:
    """A robust fit to all views, and the indices of those that agree with it."""
    camera, board = map(Pose.from_matrix, (start.parent_from_camera, start.holder_from_board))
    estimate = problem.refine(Estimate(camera, board, start.scale, lens_of(intrinsics)), free)
    errors = problem.errors(estimate)
    typical = float(np.median(errors))
    agreeing = np.flatnonzero(errors <= max(_OUTLIER_PX, _OUTLIER_MEDIANS * typical))
    # Wrong intrinsics hide bad views and make far ones look bad, so a looser fit has a say too.
    loose = _fit(problem.only(agreeing), estimate, _EVERYTHING)
    limit = max(_OUTLIER_PX, min(_OUTLIER_MEDIANS * typical, _OUTLIER_HOLDOUTS * loose.holdout_px))
    return estimate, np.flatnonzero(np.minimum(errors, problem.errors(loose.estimate)) <= limit)


def final_fit(
    problem: Problem, estimate: Estimate, free: tuple[int, ...], board: Board, mount: Mount
) -> Fit:
    """The fit to report, after a looser one has tested the board's size and the intrinsics."""
    limit_px = MAX_HOLDOUT_RAD * estimate.lens[0]
    loose = _best_fit(problem, estimate, _EVERYTHING, mount)
    telling = loose.holdout_px <= limit_px
    fit_scale, warnings = _judge_scale(loose, board) if telling else (False, ())
    start = estimate if fit_scale else replace(estimate, scale=1.0)
    fit = _best_fit(problem, start, free + SCALE * fit_scale, mount)

    given, refined = fit.estimate.parent_from_camera, loose.estimate.parent_from_camera
    shift = float(np.linalg.norm(given.position - refined.position))
    lens_is_off = (
        telling
        and LENS[0] not in free
        and (
            shift > _SIGNIFICANT * loose.uncertainty.position
            or loose.holdout_px < _BETTER_LENS * fit.holdout_px
        )
    )
    advice = (
        f"the intrinsics look off: refining them would leave {loose.holdout_px:.1f} px, not "
        f"{fit.holdout_px:.1f}, and move the camera by {shift * 1000:.1f} mm and "
        f"{np.degrees(given.angle_to(refined)):.2f} degrees"
    )
    if lens_is_off and (fit.holdout_px > limit_px or shift > refusals.MAX_UNCERTAINTY.position):
        raise RefusedError(f"{advice}. Refine them, or calibrate the camera first.")
    if not fit.holdout_px <= limit_px:
        raise RefusedError(
            f"left-out views are {fit.holdout_px:.1f} px off; the limit is {limit_px:.1f}. {MOVING}"
        )
    refusals.require_certain(fit.uncertainty)
    if not lens_is_off:
        return replace(fit, warnings=warnings)
    # The rotation is not widened: it makes up for the principal point that it goes with.
    wider = replace(fit.uncertainty, position=float(np.hypot(fit.uncertainty.position, shift)))
    warnings += (f"The position's uncertainty was widened, because {advice}.",)
    return replace(fit, uncertainty=wider, warnings=warnings)


def _judge_scale(loose: Fit, board: Board) -> tuple[bool, tuple[str, ...]]:
    """Whether the board's size needs fitting, and what to warn of."""
    scale, doubt = loose.estimate.scale, jackknife_radius(loose.steps[:, SCALE])
    measured = (
        f"the arm's motion makes the squares {scale * board.square * 1000:.2f} mm wide, "
        f"not {board.square * 1000:.2f}"
    )
    if abs(scale - 1) > max(refusals.MAX_SCALE_ERROR, doubt):
        raise RefusedError(f"the square size looks wrong: {measured}. Measure the print.")
    if abs(scale - 1) > _SIGNIFICANT * doubt:
        return True, (f"The square size was fitted too, because {measured}.",)
    if doubt > refusals.MAX_SCALE_ERROR / 2:
        advice = "Measure the print, or add views from other distances."
        return False, (f"These views confirm the square size only to {doubt:.1%}. {advice}",)
    return False, ()


def _best_fit(problem: Problem, start: Estimate, free: Sequence[int], mount: Mount) -> Fit:
    plain = _fit(problem, start, free)
    slipping = problem.allowing_slip(plain.estimate, CAMERA if mount == "wrist" else BOARD)
    other = _fit(slipping, plain.estimate, free)
    return other if other.holdout_px <= _SLIP_COST * plain.holdout_px else plain


def _fit(problem: Problem, start: Estimate, free: Sequence[int]) -> Fit:
    estimate = problem.refine(start, free)
    steps, errors = problem.leave_one_out(estimate, free)
    return Fit(estimate, steps, errors, Uncertainty.from_steps(steps))
