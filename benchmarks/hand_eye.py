"""Prints the figures of docs/calibration.md.

./run python benchmarks/hand_eye.py [PART ...] [--seeds N] [--data FOLDER]
"""

import argparse
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from calibration.boards import Board, parse_board
from calibration.detection import detect_board
from calibration.recording import read_recording
from calibration.refusals import RefusedError
from calibration.solver import Solution, solve
from calibration.streams import solve_streams
from calibration.timed_poses import read_stream

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "test"))

from hand_eye_scenes import CAMERA, CHARUCO, corrupted, render, scene  # noqa: E402

# No test uses these seeds, and no threshold was chosen on them.
FIRST_SEED = 10_000
ARMS = {"exact": (0, 0), "0.2 mm, 0.02 deg": (0.0002, 0.02), "1 mm, 0.03 deg": (0.001, 0.03)}
REAL_BOARD = "charuco:5x7:0.036195:0.018256:DICT_6X6_250"


def real(options: argparse.Namespace) -> None:
    folder = options.data / "handeye"
    if not folder.is_dir():
        print(f"Skipped: no recordings in {folder}.")
        return
    board = parse_board(REAL_BOARD)
    samples, intrinsics = read_recording(folder / "charuco_fixed_camera", board)
    for refine in (False, True):
        found = solve(samples, board, intrinsics, "fixed", refine_intrinsics=refine)
        print(
            f"images, {'refined' if refine else 'given'} intrinsics: {found.holdout_px:.2f} px "
            f"left out, {found.uncertainty}, at {found.parent_from_camera.position.round(4)}, "
            f"rejected {list(found.rejected)}",
            *found.warnings,
            sep="\n  ",
        )
        # From scratch, so that the left-out view has no say in the choices that `solve` makes.
        errors = []
        for index, name in enumerate(found.used):
            others = [sample for sample in samples if sample.name != name]
            without = solve(others, board, intrinsics, "fixed", refine_intrinsics=refine)
            errors.append(found.problem.errors(without.estimate)[index])
        print(f"  solving afresh without each view: {np.median(errors):.2f} px")

    folder /= "pose_streams_wrist_camera"
    arm, camera = (
        read_stream(folder / f"{n}.csv") for n in ("base_from_tool", "target_from_camera")
    )
    both = solve_streams(arm, camera, "wrist")
    print(
        f"streams: {both.rms * 1000:.2f} mm RMS, offset {both.clock_offset * 1000:.1f} ms, "
        f"{both.uncertainty}, {both.inliers.sum()} of {len(both.times)} poses used"
    )


def speed(options: argparse.Namespace) -> None:
    for count in (30, 300):
        samples, seconds = scene("wrist", count, FIRST_SEED).samples, []
        for _ in range(5):
            start = time.perf_counter()
            solve(samples, CHARUCO, CAMERA, "wrist")
            seconds.append(time.perf_counter() - start)
        print(f"{count} views: {np.median(seconds):.2f} s (median of 5)")


def coverage(options: argparse.Namespace) -> None:
    for count in (8, 15, 30):
        for arm, noise in ARMS.items():
            results = []
            for mount, seed in _runs(options.seeds):
                truth = scene(mount, count, seed, arm_noise=noise)
                results.append((truth, _solved(truth.samples, CHARUCO, mount)))
            blamed = sum(len(found.rejected) for _, found in results if found)
            print(f"{count} views, arm {arm}: {blamed} views rejected; {_summary(results)}")


def outliers(options: argparse.Namespace) -> None:
    for count in (15, 30):
        results, named, wrong, blamed = [], 0, 0, 0
        for mount, seed in _runs(options.seeds):
            truth = scene(mount, count, seed)
            samples, names = corrupted(truth.samples, seed)
            results.append((truth, found := _solved(samples, CHARUCO, mount)))
            if found:
                named += len(names & set(found.rejected))
                blamed += len(set(found.rejected) - names)
                wrong += len(names)
        print(f"{count} views: named {named} of {wrong}, and {blamed} sound; {_summary(results)}")


def images(options: argparse.Namespace) -> None:
    for board in (CHARUCO, Board(9, 7, 0.025)):
        results = []
        for mount, seed in _runs(max(2, options.seeds // 10)):
            truth = scene(mount, 20, seed, board=board, arm_noise=(0, 0))
            samples = [
                replace(sample, corners=detect_board(render(board, placed, seed), board))
                for sample, placed in zip(truth.samples, truth.camera_from_boards, strict=True)
            ]
            results.append((truth, _solved(samples, board, mount)))
        print(f"{board}, 20 views: {_summary(results)}")


def _runs(count: int) -> Iterator[tuple[str, int]]:
    return ((("wrist", "fixed")[run % 2], FIRST_SEED + run) for run in range(count))


def _solved(samples: list, board: Board, mount: str) -> Solution | None:
    try:
        return solve(samples, board, CAMERA, mount)
    except RefusedError:
        return None


def _summary(results: list[tuple[Any, Solution | None]]) -> str:
    solved = [(truth, found) for truth, found in results if found]
    units = (1000, 180 / np.pi)
    errors = np.array([truth.error(found.parent_from_camera) for truth, found in solved]) * units
    stated = np.array([(f.uncertainty.position, f.uncertainty.rotation) for _, f in solved]) * units
    return (
        f"refused {len(results) - len(solved)} of {len(results)}; [mm, deg] error median "
        f"{np.median(errors, axis=0).round(3)}, worst {errors.max(axis=0).round(3)}, stated "
        f"{np.median(stated, axis=0).round(3)}, covered {(errors <= stated).mean(axis=0).round(3)}"
    )


def main() -> None:
    parts = {part.__name__: part for part in (real, speed, coverage, outliers, images)}
    data = os.environ.get("GRASP_DATA", "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--data", type=Path, default=data)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part {unknown.pop()}; choose from {', '.join(parts)}")
    cv2.setNumThreads(1)
    for name in options.parts or parts:
        print(f"\n{name}" + " (simulated)" * (name != "real"))
        parts[name](options)


if __name__ == "__main__":
    main()
