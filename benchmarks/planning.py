"""Prints the plan times of docs/planners.md.

./run python benchmarks/planning.py [PLANNER ...] [--robots ur5 ma2010] [--scenes N] [--seed N]
"""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np

from calibration.current import current_calibration
from grasp_bringup.bench import DirectSight
from grasp_core.cell import Cell, load_cell
from grasp_core.errors import ArmBlockedError, UnreachableError
from grasp_core.height_map import map_workspace
from grasp_core.protocols import Hand
from grasp_execution import pick
from grasp_execution.motion import Motion
from grasp_execution.planners import planner_name
from grasp_perception.registry import detector_of
from grasp_sim.d435 import LINK_FROM_OPTICAL
from grasp_sim.devices import SimulatedDevices
from grasp_sim.world import World


def time_scene(cell: Cell, scene: int, planners: list[str]) -> Iterator[tuple[str, float, float]]:
    """For each look, every planner's time to plan a pick and that pick's duration, if it has one.

    All planners get the same grasps and pile. The first one's pick is then made.
    """
    detector = detector_of(cell)
    with closing(World(cell, scene)) as world, suppress(ArmBlockedError):
        devices = SimulatedDevices(world, current_calibration(cell, LINK_FROM_OPTICAL))
        cells = [cell.model_copy(update={"planner": name}) for name in planners]
        motions = [Motion(each, devices, devices) for each in cells]
        for motion in motions:  # a first plan starts MoveIt's process, which is not to be timed
            motion.plan_free(motion.joints(), cell.views[0].pose.advanced(0.05), Hand(0))
        for _ in range(cell.n):
            frame, detection = DirectSight(devices, detector).look()
            if not detection.grasps:
                return
            heights, plans = map_workspace(frame, cell.workspace), {}
            for name, motion in zip(planners, motions, strict=True):
                motion.collisions.observe(heights)
                start, duration = time.perf_counter(), np.nan
                try:
                    plan = pick.plan_first_reachable(detection.grasps, heights, motion)
                    plans[name] = plan
                    duration = sum(move.trajectory.duration for move in plan.moves)
                except UnreachableError:
                    pass
                yield name, time.perf_counter() - start, duration
            if planners[0] not in plans:
                return
            pick.execute(plans[planners[0]], motions[0])
            motions[0].move_to(cell.views[0].pose)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("planners", nargs="*", help="default: all that are installed")
    parser.add_argument("--robots", nargs="+", default=["ur5", "ma2010"])
    parser.add_argument("--scenes", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    installed = dict.fromkeys(["embedded", planner_name(load_cell(planner="auto"))])
    planners = options.planners or list(installed)

    print("| Arm | Planner | Planned | Median | 95th percentile | Median motion | Load |")
    print("|---|---|---|---|---|---|---|")
    for robot in options.robots:
        cell = load_cell(robot=robot, seed=options.seed)
        rows = [row for scene in range(options.scenes) for row in time_scene(cell, scene, planners)]
        for planner in planners:
            seconds, durations = np.array([row[1:] for row in rows if row[0] == planner]).T
            median, slow = np.percentile(1000 * seconds, [50, 95])
            print(
                f"| {robot} | {planner} | {np.isfinite(durations).sum()} of {len(seconds)} "
                f"| {median:.0f} ms | {slow:.0f} ms | {np.nanmedian(durations):.2f} s "
                f"| {os.getloadavg()[0]:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
