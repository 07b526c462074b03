"""From samples to the camera's pose and how good it is, or to a refusal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration import refusals
from calibration.boards import Board
from calibration.closed_form import Mount, Start, parent_from_holder, parse_mount, robust_start
from calibration.fitting import MOVING, POSES, final_fit, find_inliers
from calibration.refinement import LENS, SCALE, Estimate, Problem
from calibration.refusals import RefusedError
from calibration.uncertainty import Uncertainty
from calibration.views import Sample, View, repeats, usable_views
from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose

MAX_SAMPLES = 1000
MAX_OUTLIER_SHARE = 1 / 3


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
        raise refusal(f"no camera pose explains the views. {MOVING}")
    everything = Problem(_upright(views, board, start), arm)
    free = POSES + LENS * refine_intrinsics
    estimate, inliers = find_inliers(everything, start, intrinsics, free + SCALE)
    if len(inliers) < max(refusals.MIN_VIEWS, (1 - MAX_OUTLIER_SHARE) * len(views)):
        outliers = ", ".join(samples[index].name for index in np.delete(shown, inliers)[:10])
        raise refusal(
            f"too few views agree: {len(inliers)} of {len(views)}, not {outliers}. {MOVING} "
            "More views help too."
        )
    refusals.require_rotation(base_from_tool[shown[inliers]])

    problem = everything.only(inliers)
    try:
        fit = final_fit(problem, estimate, free, board, mount)
        refusals.require_plausible(start, mount)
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
        uncertainty=fit.uncertainty,
        errors_px=dict(zip(names, errors.tolist(), strict=True)),
        used=tuple(names[index] for index in inliers),
        rejected={each.name: rejected[each.name] for each in samples if each.name in rejected},
        warnings=fit.warnings,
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


def _with_lens(intrinsics: Intrinsics, lens: Array) -> Intrinsics:
    fx, fy, cx, cy, *distortion = lens.tolist()
    return replace(intrinsics, fx=fx, fy=fy, cx=cx, cy=cy, distortion=tuple(distortion))
