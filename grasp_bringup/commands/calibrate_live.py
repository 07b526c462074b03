"""`grasp calibrate --live`."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from calibration.saved import load_calibration
from grasp_bringup.calibrating import calibrate_live, while_calibrating
from grasp_bringup.graph import Graph
from grasp_bringup.preflight import check_motion
from grasp_core.cell import load_cell
from grasp_core.errors import GraspError
from grasp_core.writing import claim_folder

_GO_AHEAD = "The arm will move around the board. Is the table clear, and everyone out of reach?"


def run(out: Path | None, name: str | None, overrides: dict[str, Any], as_json: bool) -> None:
    cell = load_cell(name, **overrides)
    check_motion(cell)
    overrides = overrides | while_calibrating(cell, moving=True)
    if not cell.simulated:
        print(f"{_GO_AHEAD} Type yes: ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() != "yes":
            raise GraspError("There was no go-ahead, so nothing has moved.")
    folder = claim_folder(out)
    print(f"Taking views of {cell.board} into {folder}", file=sys.stderr)
    answer = calibrate_live(Graph(cell, name, overrides), folder)

    path = Path(cell.calibration or folder / "calibration.yaml")
    calibration = load_calibration(path)
    report: dict[str, Any] = {
        "position": calibration.position,
        "quaternion": calibration.quaternion,
    }
    if errors := calibration.errors:
        report |= {
            "holdout_px": errors.holdout_px,
            "used": errors.used,
            "rejected": errors.rejected,
        }
        report["uncertainty_mm"] = 1000 * errors.position_m
        report["uncertainty_deg"] = float(np.degrees(errors.rotation_rad))
    if cell.simulated:
        truth = cell.parent_from_camera
        report["error_mm"] = 1000 * float(
            np.linalg.norm(calibration.pose.position - truth.position)
        )
        report["error_deg"] = float(np.degrees(calibration.pose.angle_to(truth)))
        answer += (
            "\nSimulated: {error_mm:.2f} mm and {error_deg:.3f} degrees from the truth.".format(
                **report
            )
        )
    print(json.dumps(report | {"file": str(path)}) if as_json else answer)
