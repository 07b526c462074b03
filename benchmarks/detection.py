"""Frame in to filtered grasps out, on simulated piles of several sizes and resolutions."""

import sys
import time
from contextlib import closing

import cv2
import numpy as np

from grasp_core import Frame
from grasp_core.cell import Cell, load_cell
from grasp_perception import load_detector
from grasp_sim.devices import SimulatedDevices
from grasp_sim.world import World

SCENES = 10
SIZES = [(320, 240), (640, 480), (1280, 960), (2240, 1680)]


def frames(cell: Cell) -> list[Frame]:
    captured = []
    for scene in range(SCENES):
        with closing(World(cell, scene)) as world:
            captured.append(SimulatedDevices(world, cell.parent_from_camera).capture())
    return captured


def resized(frame: Frame, size: tuple[int, int], with_pose: bool) -> Frame:
    rgb, depth = (
        cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
        for image in (frame.rgb, frame.depth)
    )
    return Frame(
        rgb, depth, frame.intrinsics.resized(*size), frame.base_from_camera if with_pose else None
    )


def main(name: str = "clutternet", objects: str = "household") -> None:
    cell = load_cell(objects=objects)
    print("objects  size         in a cell (median, worst ms)  finding the table itself")
    for n in (1, 8, 12 if cell.layout == "stacked" else 30):
        captured = frames(load_cell(n=n, objects=objects))
        for size in SIZES if n == 8 else SIZES[1:2]:
            cells = []
            for volume in (cell.workspace, None):
                detector, durations = load_detector(name, cell.gripper, volume), []
                for frame in 2 * [resized(each, size, volume is not None) for each in captured]:
                    start = time.perf_counter()
                    detector.detect(frame)
                    durations.append(1000 * (time.perf_counter() - start))
                warm = durations[SCENES:]
                cells.append(f"{np.median(warm):6.1f} {max(warm):6.1f}".ljust(30))
            print(f"{n:7}  {size[0]:4} x {size[1]:<4} ", *cells)


if __name__ == "__main__":
    main(*sys.argv[1:])
