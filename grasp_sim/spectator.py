"""A view of the whole simulated cell, for people."""

from collections.abc import Sequence
from typing import Protocol

import mujoco
import numpy as np

from grasp_core.pose import Array
from grasp_sim.world import World

FRAMES_PER_S = 15

_ELEVATION_DEG = -27
_DISTANCE_PER_SPAN = 1.95
_LOOK_ABOVE_M = 0.14


class Screen(Protocol):
    def show(self, rgb: Array) -> None: ...

    def close(self) -> None: ...


class Spectator:
    def __init__(self, screens: Sequence[Screen]) -> None:
        self._screens, self._shown = screens, 0

    def follow(self, world: World, time: float) -> None:
        """Shows the frames that are due by that simulated time."""
        if self._screens and (due := int(time * FRAMES_PER_S) + 1) > self._shown:
            rgb = overview(world)
            for screen in [*self._screens] * (due - self._shown):
                screen.show(rgb)
            self._shown = due

    def close(self) -> None:
        for screen in self._screens:
            screen.close()


def overview(world: World) -> Array:
    """From beyond the workspace and the bin, looking back at the arm."""
    pile, drop = world.cell.workspace.center, world.cell.bin.center
    camera, middle = mujoco.MjvCamera(), (2 * pile + drop) / 3
    camera.lookat = *middle[:2], world.cell.workspace.min[2] + _LOOK_ABOVE_M
    camera.azimuth = np.degrees(np.arctan2(-middle[1], -middle[0]))
    camera.elevation = _ELEVATION_DEG
    camera.distance = _DISTANCE_PER_SPAN * np.linalg.norm((pile - drop)[:2])
    return world.prepare_camera().render_from(world.data, camera)
