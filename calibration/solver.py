"""From samples to the camera's pose and how good it is, or to a refusal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration import refusals
from calibration.boards import Board
from calibration.closed_form import Mount, Start, parent_from_holder, parse_mount, robust_start
from calibration.refinement import BOARD, CAMERA, LENS, SCALE, Estimate, Problem, lens_of
from calibration.refusals import RefusedError
from calibration.uncertainty import Uncertainty, jackknife_radius
from calibration.views import Sample, View, repeats, usable_views
from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose

MAX_SAMPLES = 1000
# The median left-out error over the focal length: 4.3 px at fx = 615, or 3.5 mm at 0.5 m.
MAX_HOLDOUT_RAD = 0.007
MAX_OUTLIER_SHARE = 1 / 3
# A view is an outlier when its error exceeds both of these.
_OUTLIER_PX = 1.0
_OUTLIER_MEDIANS = 5.0
# Refined intrinsics are recommended when they leave less than this share of the left-out error.
_BETTER_LENS = 0.6
_POSES = CAMERA + BOARD
_EVERYTHING = _POSES + SCALE + LENS
_MOVING = (
    "Most likely samples were taken while the arm was moving, or the camera or board is loose. "
    "Fasten both, and sample at rest."
)


@dataclass(frozen=True, eq=False)
class Solution:
    mount: Mount
    parent_from_camera: Pose  # the optical frame in the tool (wrist) or base frame (fixed)
    holder_from_board: Pose  # the board in the base (wrist) or tool frame (fixed)
    intrinsics: Intrinsics  # those that the pose goes with
    intrinsics_refined: bool
    uncertainty: Uncertainty
    errors_px: dict[str, float]  # by view, outliers too: RMS error under a fit to the others
    used: tuple[str, ...]
    rejected: dict[str, str]  # the reason, by name
    warnings: tuple[str, ...]
    problem: Problem  # the used views
    estimate: Estimate

    @property
    def holdout_px(self) -> float:
        return float(np.median(list(self.errors_px.values())))


@dataclass(frozen=True, eq=False)
class _Fit:
    estimate: Estimate
    steps: Array  # to the fit without each view
    errors: Array  # of each view under that fit

    @staticmethod
    def of(problem: Problem, start: Estimate, free: Sequence[int]) -> "_Fit":
        estimate = problem.refine(start, free)
        return _Fit(estimate, *problem.leave_one_out(estimate, free))

    @property
    def holdout_px(self) -> float:
        return float(np.median(self.errors))


def solve(
    samples: Sequence[Sample],
    board: Board,
    intrinsics: Intrinsics,
    mount: str,
    *,
    refine_intrinsics: bool = False,
) -> Solution:
    """Calibrates, or raises `RefusedError` with the likely cause."""
    mount = parse_mount(mount)
    views, rejected = _distinct_views(samples, board, intrinsics)
    base_from_tool = np.array([sample.base_from_tool.as_matrix() for sample in samples])
    shown = np.array([view.index for view in views])
    seen = np.array([view.camera_from_board.as_matrix() for view in views])

    def refusal(otherwise: str) -> RefusedError:
        cause = refusals.misread_poses(base_from_tool, shown, seen, board.symmetries, mount)
        return RefusedError(cause or otherwise)

    arm = parent_from_holder(base_from_tool[shown], mount)
    start = robust_start(arm, seen, board.symmetries)
    if not start.misfit <= refusals.MAX_START_MISFIT:
        raise refusal(f"no camera pose explains the views. {_MOVING}")
    everything = Problem(_upright(views, board, start), arm)
    free = _POSES + LENS * refine_intrinsics
    estimate, inliers = _find_inliers(everything, start, intrinsics, free + SCALE)
    if len(inliers) < max(refusals.MIN_VIEWS, (1 - MAX_OUTLIER_SHARE) * len(views)):
        outliers = ", ".join(samples[index].name for index in np.delete(shown, inliers)[:10])
        raise refusal(
            f"too few views agree: {len(inliers)} of {len(views)}, not {outliers}. {_MOVING}"
        )
    refusals.require_rotation(base_from_tool[shown[inliers]])

    problem = everything.only(inliers)
    fit, warnings = _final_fit(problem, estimate, free, board, refusal)
    uncertainty = Uncertainty.from_steps(fit.steps)
    try:
        refusals.require_plausible(start, mount)
        refusals.require_certain(uncertainty)
    except RefusedError as error:
        raise refusal(error.cause) from None

    names = [samples[index].name for index in shown]
    errors = everything.errors(fit.estimate)
    errors[inliers] = fit.errors
    for index in np.delete(np.arange(len(views)), inliers):
        rejected[names[index]] = f"it is {errors[index]:.1f} px from where the others put the board"
    return Solution(
        mount=mount,
        parent_from_camera=fit.estimate.parent_from_camera,
        holder_from_board=fit.estimate.holder_from_board,
        intrinsics=_with_lens(intrinsics, fit.estimate.lens) if refine_intrinsics else intrinsics,
        intrinsics_refined=refine_intrinsics,
        uncertainty=uncertainty,
        errors_px=dict(zip(names, errors.tolist(), strict=True)),
        used=tuple(names[index] for index in inliers),
        rejected={each.name: rejected[each.name] for each in samples if each.name in rejected},
        warnings=tuple(warnings),
        problem=problem,
        estimate=fit.estimate,
    )


def _distinct_views(
    samples: Sequence[Sample], board: Board, intrinsics: Intrinsics
) -> tuple[list[View], dict[str, str]]:
    """The views to fit and the reasons against the rest, after the refusals that need no fit."""
    if len(samples) > MAX_SAMPLES:
        raise InputError(f"{len(samples):,} samples are more than the limit of {MAX_SAMPLES:,}.")
    views, rejected = usable_views(samples, board, intrinsics)
    if samples and not views:
        raise RefusedError(
            f"the board was never seen in {len(samples)} images. Check that it is in view and "
            f"sharp, and that its size and dictionary are those of {board}."
        )
    refusals.require_enough(len(views), len(samples))
    poses = np.array([samples[view.index].base_from_tool.as_matrix() for view in views])
    refusals.require_metres(poses)
    refusals.require_rotation(poses)
    rejected |= repeats([samples[view.index] for view in views])
    views = [view for view in views if samples[view.index].name not in rejected]
    refusals.require_enough(len(views), len(samples))
    return views, rejected


def _upright(views: Sequence[View], board: Board, start: Start) -> list[View]:
    """The views, with a symmetric board's corners numbered the same way up in all."""
    turns = [Pose.from_matrix(turn) for turn in board.symmetries[start.symmetry]]
    return [
        View(
            view.index,
            turn.inverse().apply(view.points),
            view.pixels,
            view.camera_from_board @ turn,
        )
        for view, turn in zip(views, turns, strict=True)
    ]


def _find_inliers(
    problem: Problem, start: Start, intrinsics: Intrinsics, free: Sequence[int]
) -> tuple[Estimate, Array]:
    camera, board = map(Pose.from_matrix, (start.parent_from_camera, start.holder_from_board))
    estimate = problem.refine(Estimate(camera, board, start.scale, lens_of(intrinsics)), free)
    errors = problem.errors(estimate)
    limit = max(_OUTLIER_PX, _OUTLIER_MEDIANS * float(np.median(errors)))
    # A view far from the others shows up a wrong lens first, through no fault of its own.
    loose = problem.only(np.flatnonzero(errors <= limit)).refine(estimate, _EVERYTHING)
    return estimate, np.flatnonzero(np.minimum(errors, problem.errors(loose)) <= limit)


def _final_fit(
    problem: Problem,
    estimate: Estimate,
    free: tuple[int, ...],
    board: Board,
    refusal: Callable[[str], RefusedError],
) -> tuple[_Fit, list[str]]:
    """The fit to report and its warnings, after a looser one has tested the board and the lens."""
    limit_px = MAX_HOLDOUT_RAD * estimate.lens[0]
    loose = _Fit.of(problem, estimate, _EVERYTHING)
    scale, doubt = loose.estimate.scale, jackknife_radius(loose.steps[:, SCALE])
    measured = (
        f"the arm's motion makes the squares {scale * board.square * 1000:.2f} mm wide, "
        f"not {board.square * 1000:.2f}"
    )
    warnings = []
    if loose.holdout_px <= limit_px and abs(scale - 1) > 2 * doubt:
        if abs(scale - 1) > refusals.MAX_SCALE_ERROR:
            raise refusal(f"the square size looks wrong: {measured}. Measure the print.")
        warnings.append(f"The square size was fitted too, because {measured}.")
        free += SCALE
    else:
        estimate = replace(estimate, scale=1.0)
        if doubt > refusals.MAX_SCALE_ERROR / 2:
            warnings.append(
                f"These views confirm the square size only to {doubt:.1%}. Measure the print, or "
                "add views from other distances."
            )
    fit = _Fit.of(problem, estimate, free)

    lens_is_off = LENS[0] not in free and loose.holdout_px < _BETTER_LENS * fit.holdout_px
    advice = f"Refining the intrinsics would leave about {loose.holdout_px:.1f} px"
    if not fit.holdout_px <= limit_px:
        cause = _MOVING
        if lens_is_off and loose.holdout_px <= limit_px:
            cause = f"The intrinsics look wrong. {advice}."
        raise refusal(
            f"left-out views are {fit.holdout_px:.1f} px off; the limit is {limit_px:.1f}. {cause}"
        )
    if lens_is_off:
        given, refined = fit.estimate.parent_from_camera, loose.estimate.parent_from_camera
        shift = np.linalg.norm(given.position - refined.position)
        warnings.append(
            f"The uncertainty takes the intrinsics as exact, and they look off. {advice} and move "
            f"the camera by {shift * 1000:.1f} mm and {np.degrees(given.angle_to(refined)):.2f} "
            "degrees."
        )
    return fit, warnings


def _with_lens(intrinsics: Intrinsics, lens: Array) -> Intrinsics:
    fx, fy, cx, cy, *distortion = lens.tolist()
    return replace(intrinsics, fx=fx, fy=fy, cx=cx, cy=cy, distortion=tuple(distortion))
