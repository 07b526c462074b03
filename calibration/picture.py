"""One picture of a calibration: its residuals, and the spread of the poses behind it."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibration.refusals import turns_from_mean
from calibration.solver import Solution
from calibration.streams import StreamSolution
from grasp_core.pose import Array

_USED, _REJECTED = "tab:blue", "tab:red"
_MAX_LABELS = 40
_ARROW_SHARE = 0.025  # of the image's width, for the median residual


def picture_png(solution: Solution | StreamSolution) -> bytes:
    figure = Figure(figsize=(12, 8), layout="constrained")
    if isinstance(solution, Solution):
        axes = figure.subplot_mosaic([["errors", "image"], ["turns", "places"]])
        _draw_view_errors(axes["errors"], solution)
        _draw_residuals(axes["image"], solution)
        arm = solution.problem.arm
        poses = np.linalg.inv(arm) if solution.mount == "wrist" else arm
    else:
        axes = figure.subplot_mosaic([["errors", "errors"], ["turns", "places"]])
        _draw_stream_errors(axes["errors"], solution)
        poses = solution.base_from_tool[solution.inliers]
    _draw_spread(axes["turns"], np.degrees(turns_from_mean(poses)))
    axes["turns"].set(title="Tool rotation from its mean (degrees)")
    axes["turns"].set(xlabel="about the main axis", ylabel="about the second axis")
    _draw_spread(axes["places"], poses[:, :3, 3])
    axes["places"].set(title="Tool position in the base frame (m)", xlabel="x", ylabel="y")
    for name, label in (("turns", "about the third axis"), ("places", "z")):
        figure.colorbar(axes[name].collections[0], label=label)
    figure.suptitle(f"{solution.mount.title()} camera, within {solution.uncertainty} (95%)")
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=100)
    return content.getvalue()


def _draw_view_errors(axes: Axes, solution: Solution) -> None:
    names, errors = list(solution.errors_px), list(solution.errors_px.values())
    colors = [_REJECTED if name in solution.rejected else _USED for name in names]
    axes.bar(range(len(names)), errors, color=colors)
    axes.axhline(solution.holdout_px, color="black", label=f"median {solution.holdout_px:.2f} px")
    ticks = range(0, len(names), 1 + len(names) // _MAX_LABELS)
    labels = [names[tick][-20:] for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90, fontsize=8, parse_math=False)
    largest_used = max(solution.errors_px[name] for name in solution.used)
    axes.set_ylim(0, 1.15 * min(max(errors), 3 * largest_used))
    axes.set(title="Error of each view when left out (red: rejected)", ylabel="px RMS")
    axes.legend(loc="upper left")


def _draw_residuals(axes: Axes, solution: Solution) -> None:
    pixels = np.concatenate([view.pixels for view in solution.problem.views])
    residuals = np.concatenate(solution.problem.residuals(solution.estimate))
    width, height = solution.intrinsics.width, solution.intrinsics.height
    typical = max(float(np.median(np.linalg.norm(residuals, axis=1))), 0.01)
    gain = max(1, round(_ARROW_SHARE * width / typical))
    axes.quiver(*pixels.T, *residuals.T, color=_USED, angles="xy", scale_units="xy", scale=1 / gain)
    axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal", xlabel="u (px)", ylabel="v (px)")
    axes.set_title(f"Residuals in the image, {gain} times enlarged")


def _draw_stream_errors(axes: Axes, solution: StreamSolution) -> None:
    colors = np.where(solution.inliers, _USED, _REJECTED)
    axes.scatter(solution.times - solution.times[0], solution.errors * 1000, s=4, c=colors)
    axes.axhline(solution.rms * 1000, color="black", label=f"{solution.rms * 1000:.2f} mm RMS")
    axes.set(title="Error of the target's position (red: rejected)", xlabel="s", ylabel="mm")
    axes.legend(loc="upper left")


def _draw_spread(axes: Axes, points: Array) -> None:
    axes.scatter(points[:, 0], points[:, 1], c=points[:, 2], s=40 if len(points) < 100 else 6)
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(alpha=0.3)
