"""Images published at 30 Hz to base-frame grasps received, through the real nodes."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from grasp_bringup.graph import Graph
from grasp_bringup.guest import as_guest
from grasp_bringup.processes import Processes
from grasp_bringup.speed import Timing
from grasp_bringup.speed.frames import SIZES, first_frames, resized
from grasp_core import Frame
from grasp_core.cell import load_cell
from grasp_core.errors import GraspError
from grasp_core.image_messages import seconds
from grasp_ros import names
from grasp_ros.camera_driver import CameraPublisher, allow_large_images, camera_frames
from grasp_ros.messages import Detection3DArray
from grasp_ros.node import CellNode
from grasp_ros.robot_state import RobotState
from grasp_sim.d435 import DEPTH_FROM_COLOR

_PERIOD_S = 1 / 30
_FRAMES = 150
_WARM_UP_FRAMES = 30
_START_UP_ROUNDS = 60


def timings(folder: Path) -> Iterator[Timing]:
    """This process stands in for the camera, and shares the cores with the nodes."""
    overrides = {"mount": "fixed"}
    graph = Graph(load_cell(None, **overrides), None, overrides)
    (_, *nodes), frames = graph.perception(), first_frames(graph.cell)
    with Processes(nodes, graph.environment, folder / "nodes") as processes:
        allow_large_images()
        with as_guest(graph):
            camera = _Camera()
            for size in SIZES:
                shown = [resized(frame, size) for frame in frames]
                if not any(camera.play(shown, _WARM_UP_FRAMES) for _ in range(_START_UP_ROUNDS)):
                    processes.finished()  # raises a dead node's reason
                    raise GraspError("No grasps came from the nodes.")
                delays = camera.play(shown, _FRAMES)
                case = f"{size[0]} x {size[1]}, {len(delays)} of {_FRAMES} frames answered"
                yield Timing.of(names.BASE_GRASPS, case, delays)


class _Camera(CellNode):
    def __init__(self) -> None:
        super().__init__("camera")
        self._images, self._answers = CameraPublisher(self), list[tuple[float, float]]()
        self._frames = RobotState(self, camera_frames(self.cell.camera, DEPTH_FROM_COLOR))
        self.create_subscription(
            Detection3DArray, names.BASE_GRASPS, self._on_grasps, names.RELIABLE
        )

    def play(self, frames: Sequence[Frame], count: int) -> list[float]:
        """The delay of each frame that was answered."""
        depths = [np.rint(1000 * frame.depth).astype(np.uint16) for frame in frames]
        start = time.time()
        for index in range(count):
            frame, depth = frames[index % len(frames)], depths[index % len(frames)]
            self._images.publish(frame.rgb, depth, frame.intrinsics, time.time())
            self._receive_until(start + (index + 1) * _PERIOD_S)
        self._receive_until(time.time() + 5 * _PERIOD_S)
        return [when - stamp for stamp, when in self._answers if stamp >= start]

    def _receive_until(self, deadline: float) -> None:
        while (left := deadline - time.time()) > 0:
            self.receive(left)

    def _on_grasps(self, message: Detection3DArray) -> None:
        self._answers.append((seconds(message.header.stamp), time.time()))
