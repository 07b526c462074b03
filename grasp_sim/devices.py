"""The simulator behind the protocols, for running a trial in one process."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from grasp_core.frame import Frame
from grasp_core.links import as_pose
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Verdict
from grasp_core.trajectory import Trajectory
from grasp_sim.d435 import INTRINSICS
from grasp_sim.world import World


class SimulatedDevices:
    """The Arm, Gripper, Camera and Referee of one scene."""

    def __init__(self, world: World, parent_from_camera: Pose) -> None:
        """`parent_from_camera` is the calibration, not the truth."""
        self._world, self._parent_from_camera = world, parent_from_camera
        self._simulating_s = 0.0

    def clock(self) -> float:
        """Simulated time, plus the real time spent on anything but simulating."""
        return self._world.time + time.perf_counter() - self._simulating_s

    def joints(self) -> Array:
        return self._world.joints

    def execute(self, trajectory: Trajectory) -> None:
        self._run(self._world.follow(trajectory))

    def opening(self) -> float:
        return self._world.cell.gripper_model.opening_at(self._world.finger_position)

    def open(self, opening: float) -> None:
        self._run(self._world.grip(self._world.cell.gripper_model.position_at(opening)))

    def close(self) -> None:
        self._run(self._world.grip(self._world.cell.gripper_model.closed))

    def holding(self) -> bool:
        return self._world.holding

    def capture(self) -> Frame:
        world, cell = self._world, self._world.cell
        with self._simulating():
            world.wait(world.next_frame_in)
            rgb, depth_mm = world.capture()
        base_from_parent = as_pose(cell.arm_model.base_from_links(world.joints)[cell.camera_parent])
        base_from_camera = base_from_parent @ self._parent_from_camera
        return Frame(rgb, depth_mm / 1000, INTRINSICS, base_from_camera, world.time)

    def next_scene(self) -> None:
        """The world was laid out when it was made."""

    def verdict(self, released: bool) -> Verdict:
        with self._simulating():
            return self._world.verdict()

    def _run(self, ticks: Iterator[None]) -> None:
        with self._simulating():
            deque(ticks, maxlen=0)

    @contextmanager
    def _simulating(self) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self._simulating_s += time.perf_counter() - start
