"""Simulated frames to time things on."""

from contextlib import closing

import cv2

from grasp_core import Frame
from grasp_core.cell import Cell
from grasp_sim.devices import SimulatedDevices
from grasp_sim.world import World

SIZES = ((424, 240), (640, 480), (1280, 720))


def first_frames(cell: Cell, scenes: int = 10) -> list[Frame]:
    frames = []
    for scene in range(scenes):
        with closing(World(cell, scene)) as world:
            frames.append(SimulatedDevices(world, cell.parent_from_camera).capture())
    return frames


def resized(frame: Frame, size: tuple[int, int]) -> Frame:
    rgb, depth = (
        cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
        for image in (frame.rgb, frame.depth)
    )
    return Frame(rgb, depth, frame.intrinsics.resized(*size), frame.base_from_camera)
