"""`grasp trial` and `grasp bench clutter`, which take the same options."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from grasp_bringup.commands.needs import require_ros
from grasp_bringup.commands.options import AsJson, CellName, Target
from grasp_bringup.progress import progress_bar

if TYPE_CHECKING:
    from grasp_core.cell import Cell

Report = Callable[[dict[str, Any]], None]
Runner = Callable[["Cell", str | None, dict[str, Any], Path, Report], dict[str, Any]]

_POLL_S = 0.1


def _command(run: Runner, description: str) -> Callable[..., None]:
    def command(
        n: Annotated[int | None, Option(help="Objects in a scene.  [default: 8]")] = None,
        scenes: Annotated[int | None, Option(help="Number of scenes.  [default: 1]")] = None,
        seed: Annotated[int | None, Option(help="Seed of the scenes.  [default: 0]")] = None,
        cell: CellName = None,
        detector: Annotated[str | None, Option(help="A name, or module:Class.")] = None,
        weights: Annotated[str | None, Option(help="An ONNX file or a run's folder.")] = None,
        target: Target = None,
        robot: Annotated[str | None, Option(help="ur5, ma2010 or a file.")] = None,
        gripper: Annotated[str | None, Option(help="A name or a file.")] = None,
        mount: Annotated[str | None, Option(help="The camera's: wrist or fixed.")] = None,
        planner: Annotated[str | None, Option(help="auto, embedded or moveit.")] = None,
        objects: Annotated[str | None, Option(help="A set, its file, a mesh or a folder.")] = None,
        layout: Annotated[str | None, Option(help="pile, packed, scatter or stacked.")] = None,
        calibration: Annotated[str | None, Option(help="A hand-eye calibration's file.")] = None,
        dry_run: Annotated[bool, Option("--dry-run", help="Plan one pick; never move.")] = False,
        confirm: Annotated[bool | None, Option(help="Ask before each pick.")] = None,
        watch: Annotated[bool, Option("--watch", help="Show the simulation live.")] = False,
        video: Annotated[str | None, Option(help="Film it into a new .mp4 or .webm file.")] = None,
        out: Annotated[Path | None, Option(help="The log's folder.  [default: in runs/]")] = None,
        as_json: AsJson = False,
    ) -> None:
        start = time.monotonic()
        from grasp_bringup.preflight import check_trial
        from grasp_core.cell import load_cell
        from grasp_core.errors import InputError
        from grasp_core.writing import claim_folder
        from grasp_execution.rates import describe

        overrides: dict[str, Any] = {"n": n, "scenes": scenes, "seed": seed, "detector": detector}
        overrides |= {"robot": robot, "gripper": gripper, "mount": mount, "planner": planner}
        overrides |= {"objects": objects, "layout": layout, "calibration": calibration}
        overrides |= {"dry_run": dry_run or None, "confirm": confirm}
        overrides |= {"weights": weights, "target": target}
        overrides |= {"watch": watch or None, "real_time": watch or None, "video": video}
        loaded = load_cell(cell, **overrides)
        attended = loaded.dry_run or loaded.confirm or loaded.watch or loaded.video
        if run is _in_process and (attended or not loaded.simulated):
            raise InputError("A benchmark runs a simulated cell, unattended. Use grasp trial.")
        if run is _through_ros:
            require_ros()
        check_trial(loaded)
        folder = claim_folder(out)
        with _progress_bar(loaded) as report:
            summary = run(loaded, cell, overrides, folder, report)
        summary["wall_s"] = time.monotonic() - start
        print(json.dumps(summary) if as_json else describe(summary))

    command.__doc__ = description
    return command


def _through_ros(
    cell: "Cell", name: str | None, overrides: dict[str, Any], folder: Path, report: Report
) -> dict[str, Any]:
    from grasp_bringup.console import Console
    from grasp_bringup.graph import Graph
    from grasp_bringup.processes import Processes
    from grasp_core.errors import GraspError
    from grasp_execution.log import note_stop, read_summary

    graph = Graph(cell, name, overrides)
    try:
        with ExitStack() as stack:
            processes = Processes(graph.trial(folder), graph.environment, folder / "nodes")
            stack.enter_context(processes)
            wait: Callable[[], None] = partial(time.sleep, _POLL_S)
            if cell.confirm or not cell.simulated:
                wait = stack.enter_context(Console(graph, processes.finished)).attend
            while not processes.finished():
                wait()
                with suppress(FileNotFoundError):
                    report(read_summary(folder))
    except GraspError as error:
        note_stop(folder, str(error))
        raise
    return read_summary(folder)


def _in_process(
    cell: "Cell", name: str | None, overrides: dict[str, Any], folder: Path, report: Report
) -> dict[str, Any]:
    from grasp_bringup.bench import run_benchmark

    return run_benchmark(cell, folder, report)


@contextmanager
def _progress_bar(cell: "Cell") -> Iterator[Report]:
    shown = cell.simulated and not cell.confirm  # it would hide prompts
    with progress_bar("Starting", cell.scenes * cell.n, shown) as update:

        def report(summary: dict[str, Any]) -> None:
            text = (
                f"Scene {min(summary['scenes'] + 1, cell.scenes)} of {cell.scenes}, "
                f"{summary['successes']} of {summary['attempts']} attempts succeeded"
            )
            done = summary["scenes"] * cell.n
            update(description=text, completed=max(done, summary["delivered"]))

        yield report


trial = _command(_through_ros, "Clear scenes of n objects through ROS 2 nodes, and log them.")
clutter = _command(_in_process, "The same trial without ROS, on all cores, repeatable by seed.")
