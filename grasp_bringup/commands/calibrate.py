"""`grasp calibrate` and `grasp board`."""

from __future__ import annotations

import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from grasp_bringup.commands.needs import require_ros
from grasp_bringup.commands.options import AsJson

if TYPE_CHECKING:
    from calibration.solver import Solution
    from calibration.streams import StreamSolution

_SPEC = "charuco:5x7:0.036:0.018:DICT_6X6_250 or chessboard:10x7:0.025, in squares and metres."
_DEFAULT_FILE = Path("calibration.yaml")


def calibrate(
    folder: Annotated[
        Path | None,
        Argument(metavar="DIR", help="Images with base_from_tool.csv, or two pose streams."),
    ] = None,
    mount: Annotated[str | None, Option(help="wrist or fixed: where the camera is.")] = None,
    board: Annotated[str | None, Option(metavar="SPEC", help=_SPEC)] = None,
    out: Annotated[
        Path | None,
        Option(help=f"A .yaml or .calib file, or a folder.  [default: {_DEFAULT_FILE}]"),
    ] = None,
    refine_intrinsics: Annotated[
        bool, Option("--refine-intrinsics", help="Fit fx, fy, cx, cy, k1 and k2 too.")
    ] = False,
    base_frame: Annotated[str, Option(help="The frame that the poses are in.")] = "base_link",
    tool_frame: Annotated[str, Option(help="The frame that the poses are of.")] = "tool0",
    optical_frame: Annotated[str, Option(help="The images' frame.")] = "camera_color_optical_frame",
    live: Annotated[
        bool, Option("--live", help="Move the cell's arm, and record the samples into DIR.")
    ] = False,
    cell: Annotated[str | None, Option(help="With --live: a cell's name or file.")] = None,
    robot: Annotated[str | None, Option(help="With --live: the simulated arm.")] = None,
    seed: Annotated[int | None, Option(help="With --live: the simulation's seed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Finds where the camera is: from a recorded set, from two pose streams, or live."""
    from grasp_core.errors import InputError

    if live:
        require_ros()
        from grasp_bringup.commands.calibrate_live import run

        if refine_intrinsics:
            raise InputError(
                "--live keeps the camera's intrinsics. Refine on its samples afterwards."
            )
        file = str(_file_for(out)) if out else None
        run(
            folder,
            cell,
            {"mount": mount, "board": board, "robot": robot, "seed": seed, "calibration": file},
            as_json,
        )
        return
    if folder is None or mount is None:
        raise InputError("Give a recorded DIR and --mount, or --live.")
    from calibration.picture import picture_png
    from calibration.saved import Calibration, save_calibration
    from grasp_core.writing import write_keeping_earlier

    solution = _solve(folder, mount, board, refine_intrinsics)
    calibration = Calibration.of(
        solution, base_frame=base_frame, tool_frame=tool_frame, optical_frame=optical_frame
    )
    out = _file_for(out or _DEFAULT_FILE)
    picture, content = out.with_name(f"{out.stem}_residuals.png"), picture_png(solution)
    if kept := save_calibration(calibration, out):
        print(f"The earlier calibration is kept as {kept}.", file=sys.stderr)
    write_keeping_earlier(picture, content)

    report = {
        "position": calibration.position,
        "quaternion": calibration.quaternion,
        "parent_frame": calibration.parent_frame,
        "camera_frame": calibration.camera_frame,
        "uncertainty_mm": solution.uncertainty.position * 1000,
        "uncertainty_deg": math.degrees(solution.uncertainty.rotation),
        **_evidence(solution),
        "file": str(out),
        "picture": str(picture),
    }
    for warning in report["warnings"]:
        print(f"Warning: {warning}", file=sys.stderr)
    print(json.dumps(report) if as_json else _as_text(report))


def board(
    spec: Annotated[str, Argument(help=_SPEC)] = "charuco:7x5:0.035:0.025:DICT_4X4_50",
    out: Annotated[Path, Option(help="A .pdf file, or a folder.")] = Path("board.pdf"),
    as_json: AsJson = False,
) -> None:
    """Writes a calibration board to print at true scale."""
    from calibration.board_images import paper_for, printable_pdf
    from calibration.boards import parse_board
    from grasp_core.errors import InputError
    from grasp_core.writing import write_keeping_earlier

    pattern = parse_board(spec)
    out = out / "board.pdf" if out.is_dir() or not out.suffix else out
    if out.suffix.lower() != ".pdf":
        raise InputError(
            f"The board is written as a PDF, to keep its scale: {out} must end in .pdf."
        )
    write_keeping_earlier(out, printable_pdf(pattern))
    paper = paper_for(pattern)[0]
    if as_json:
        print(json.dumps({"board": str(pattern), "paper": paper, "file": str(out)}))
    else:
        print(f"{out}: {pattern}. Print at 100% on {paper}, and measure the bar.")


def _file_for(out: Path) -> Path:
    return out / _DEFAULT_FILE if out.is_dir() or not out.suffix else out


def _solve(folder: Path, mount: str, spec: str | None, refine: bool) -> Solution | StreamSolution:
    from calibration.boards import parse_board
    from calibration.closed_form import parse_mount
    from calibration.recording import POSES_FILE, find_file, read_recording
    from calibration.solver import solve
    from calibration.streams import CAMERA_FILE, solve_streams
    from calibration.timed_poses import read_stream
    from grasp_core.errors import InputError

    mount = parse_mount(mount)
    if (camera_poses := find_file(folder, CAMERA_FILE)).exists():
        if refine:
            raise InputError(f"{folder} holds pose streams, which have no intrinsics to refine.")
        arm = read_stream(find_file(folder, POSES_FILE))
        return solve_streams(arm, read_stream(camera_poses), mount)
    if spec is None:
        raise InputError(f"Images need --board, such as {_SPEC} Streams need {CAMERA_FILE}.")
    pattern = parse_board(spec)
    samples, intrinsics = read_recording(folder, pattern)
    return solve(samples, pattern, intrinsics, mount, refine_intrinsics=refine)


def _evidence(solution: Solution | StreamSolution) -> dict[str, Any]:
    from calibration.solver import Solution

    if isinstance(solution, Solution):
        return {
            "holdout_px": solution.holdout_px,
            "used": solution.used,
            "rejected": list(solution.rejected),
            "reasons": solution.rejected,
            "warnings": solution.warnings,
        }
    return {
        "holdout_px": None,
        "rms_mm": solution.rms * 1000,
        "clock_offset_s": solution.clock_offset,
        "used": solution.times[solution.inliers].tolist(),
        "rejected": solution.times[~solution.inliers].tolist(),
        "warnings": [],
    }


def _as_text(report: dict[str, Any]) -> str:
    if report["holdout_px"] is None:
        fit = (
            f"{report['rms_mm']:.2f} mm RMS, with {report['clock_offset_s']:+.4f} s added to the "
            "camera's clock"
        )
    else:
        fit = f"{report['holdout_px']:.2f} px on left-out views (median)"
    lines = [
        f"{report['camera_frame']} in {report['parent_frame']}",
        "  position     {:.5f} {:.5f} {:.5f} m".format(*report["position"]),
        "  quaternion   {:.6f} {:.6f} {:.6f} {:.6f} (x, y, z, w)".format(*report["quaternion"]),
        "  uncertainty  {uncertainty_mm:.2f} mm, {uncertainty_deg:.3f} degrees (95%)".format(
            **report
        ),
        f"  error        {fit}",
        f"  views        {len(report['used'])} used, {len(report['rejected'])} rejected",
        *(f"    {name}: {reason}" for name, reason in report.get("reasons", {}).items()),
        f"Saved {report['file']} and {report['picture']}.",
    ]
    return "\n".join(lines)
