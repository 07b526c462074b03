"""The clutter trial without ROS: the same pick and trial, straight on the simulator."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import cv2
from joblib import Parallel, cpu_count, delayed

from calibration.current import current_calibration
from grasp_core.cell import Cell
from grasp_core.frame import Frame
from grasp_core.grasp import Detection, lift
from grasp_core.pose import Array
from grasp_core.protocols import Camera, Detector
from grasp_execution.log import Attempt, Recorder, SceneResult, TrialLog
from grasp_execution.motion import Motion
from grasp_execution.trial import Trial
from grasp_perception.registry import detector_of
from grasp_sim.d435 import LINK_FROM_OPTICAL
from grasp_sim.devices import SimulatedDevices
from grasp_sim.items import Item
from grasp_sim.world import World


@dataclass(frozen=True)
class DirectSight:
    camera: Camera
    detector: Detector

    def look(self) -> tuple[Frame, Detection]:
        frame = self.camera.capture()
        assert frame.base_from_camera is not None
        found = self.detector.detect(frame)
        lifted = [lift(grasp, frame.base_from_camera) for grasp in found.grasps]
        return frame, Detection(lifted, found.rejected)

    def glance(self) -> Frame:
        return self.camera.capture()


@dataclass
class SceneRecord:
    """One scene's log, held in memory so that a worker can send it back."""

    attempts: list[tuple[Attempt, Array]] = field(default_factory=list)
    result: SceneResult = field(init=False)

    def begin_scene(self, scene: int) -> None:
        self.attempts.clear()

    def add_attempt(self, attempt: Attempt, picture: Array) -> None:
        self.attempts.append((attempt, picture))

    def end_scene(self, result: SceneResult) -> None:
        self.result = result

    def replay(self, log: Recorder) -> None:
        log.begin_scene(self.result.scene)
        for attempt, picture in self.attempts:
            log.add_attempt(attempt, picture)
        log.end_scene(self.result)


def run_scene(
    cell: Cell,
    scene: int,
    items: Sequence[Item] | None = None,
    make_detector: Callable[[Cell], Detector] = detector_of,
) -> SceneRecord:
    """One trial, on the objects that the seed draws unless `items` are given."""
    cv2.setNumThreads(1)  # scenes run side by side, one to a core
    record = SceneRecord()
    # What a user's detector prints is not the result.
    with redirect_stdout(sys.stderr), closing(World(cell, scene, items)) as world:
        detector = make_detector(cell)
        devices = SimulatedDevices(world, current_calibration(cell, LINK_FROM_OPTICAL))
        motion, sight = Motion(cell, devices, devices), DirectSight(devices, detector)
        Trial(motion, sight, devices, devices.clock, record).run(scene)
    return record


def run_benchmark(
    cell: Cell,
    folder: Path,
    on_progress: Callable[[dict[str, Any]], None],
    make_detector: Callable[[Cell], Detector] = detector_of,
) -> dict[str, Any]:
    """Runs the cell's scenes on all cores, and returns the summary."""
    log = TrialLog(folder, cell)
    parallel = Parallel(min(cpu_count(), cell.scenes), return_as="generator")
    with log.running():
        run = delayed(partial(run_scene, cell, make_detector=make_detector))
        for record in parallel(map(run, range(cell.scenes))):
            record.replay(log)
            on_progress(log.summarise())
    return log.summarise("finished")
