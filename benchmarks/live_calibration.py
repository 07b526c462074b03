"""The live calibration, from rendered images, against the truth. It runs without ROS.

Usage: python benchmarks/live_calibration.py [--seeds N]
"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from joblib import Parallel, delayed

from calibration.current import current_calibration
from calibration.live import LiveCalibration
from calibration.saved import load_calibration
from grasp_bringup.calibrating import while_calibrating
from grasp_core import Frame, Pose
from grasp_core.cell import load_cell
from grasp_core.links import as_pose
from grasp_execution.motion import Motion
from grasp_sim.d435 import LINK_FROM_OPTICAL
from grasp_sim.devices import SimulatedDevices
from grasp_sim.world import World


class SimulatedRig:
    def __init__(self, world: World, calibration: Pose) -> None:
        self._devices = SimulatedDevices(world, calibration)
        self._motion = Motion(world.cell, self._devices, self._devices)
        self.move = self._motion.move_from_anywhere

    def sample(self) -> tuple[Frame, Pose]:
        frame = self._devices.capture()
        links = self._motion.cell.arm_model.base_from_links(self._devices.joints())
        return frame, as_pose(links["tool0"])

    def can_move(self) -> bool:
        return True


def calibrate(robot: str, mount: str, seed: int) -> tuple[float, ...]:
    """The true errors and their stated bounds, in millimetres and degrees."""
    options = {"robot": robot, "mount": mount, "seed": seed, "planner": "embedded"}
    cell = load_cell(**options, **while_calibrating(load_cell(**options), moving=True))
    start = current_calibration(cell, LINK_FROM_OPTICAL)
    with TemporaryDirectory() as folder, closing(World(cell, 0, [], with_board=True)) as world:
        rig = SimulatedRig(world, start)
        LiveCalibration(cell, rig, Path(folder), lambda: start, lambda _: None).calibrate()
        saved = load_calibration(Path(folder) / "calibration.yaml")
    truth = cell.parent_from_camera
    shift, turn = np.linalg.norm(saved.pose.position - truth.position), saved.pose.angle_to(truth)
    bounds = saved.errors
    return 1000 * shift, np.degrees(turn), 1000 * bounds.position_m, np.degrees(bounds.rotation_rad)


def main(seeds: int = 30) -> None:
    for mount in ("wrist", "fixed"):
        runs = (
            delayed(calibrate)(("ur5", "ma2010")[seed % 2], mount, seed) for seed in range(seeds)
        )
        errors, bounds = np.hsplit(np.array(Parallel(-1)(runs)), 2)
        print(
            mount,
            "median {:.3f} mm {:.4f} deg,".format(*np.median(errors, axis=0)),
            "worst {:.3f} mm {:.4f} deg,".format(*errors.max(axis=0)),
            "median bound {:.3f} mm {:.4f} deg,".format(*np.median(bounds, axis=0)),
            "covered {:.0%} and {:.0%}".format(*(errors <= bounds).mean(axis=0)),
        )


if __name__ == "__main__":
    typer.run(main)
