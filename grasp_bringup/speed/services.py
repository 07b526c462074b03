"""A call to its answer, in a simulated cell that is being calibrated."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from calibration.live import CALIBRATION_VIEWS
from calibration.rig import TopicRig
from grasp_bringup.calibrating import while_calibrating
from grasp_bringup.console import Console
from grasp_bringup.graph import Graph
from grasp_bringup.guest import as_guest
from grasp_bringup.processes import Processes
from grasp_bringup.speed import Timing, seconds_of
from grasp_bringup.speed.boards import flange_poses
from grasp_core.cell import load_cell
from grasp_core.errors import GraspError, UnreachableError
from grasp_ros import names
from grasp_ros.node import CellNode
from grasp_ros.tf import TransformBuffer


def timings(folder: Path) -> Iterator[Timing]:
    """The arm moves as fast as it can be simulated."""
    overrides = while_calibrating(load_cell(), moving=True)
    graph, seconds = Graph(load_cell(**overrides), None, overrides), defaultdict(list)

    def timed(name: str, act: Callable[[], object]) -> None:
        seconds[name].append(seconds_of(act))

    with (
        Processes(graph.calibration(folder), graph.environment, folder / "nodes") as processes,
        as_guest(graph),
        Console(graph, processes.finished) as console,
    ):

        def call(service: str) -> None:
            if not (answer := console.call(service)).success:
                raise GraspError(f"{service} failed. {answer.message}")

        node = CellNode("bench")
        rig = TopicRig(node, TransformBuffer(node), lambda: None)
        console.await_publisher(names.GOAL_RESULT)
        for pose in islice(flange_poses(graph.cell), CALIBRATION_VIEWS):
            with suppress(UnreachableError):
                timed(names.GOAL, partial(rig.move, pose @ graph.cell.flange_from_tool))
                timed("hand_eye/capture", partial(call, "hand_eye/capture"))
        for service in ("undo", "undo", "undo", "solve", "save", "calibrate", "check"):
            timed(f"hand_eye/{service}", partial(call, f"hand_eye/{service}"))
        for service in (names.NEXT_SCENE, names.VERDICT, names.STOP):
            timed(service, partial(call, service))
    for name, each in seconds.items():
        yield Timing.of(name, f"{len(each)} calls" if each[1:] else "", each)
