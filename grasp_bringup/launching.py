"""The graph as launch actions, for the files in launch/."""

import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from grasp_bringup.calibrating import while_calibrating
from grasp_bringup.graph import Graph, NodeSpec
from grasp_bringup.preflight import check_motion, check_trial
from grasp_bringup.processes import describe_end
from grasp_core.cell import load_cell
from grasp_core.errors import GraspError, InputError, UnknownNameError
from grasp_core.files import config_dir
from grasp_core.writing import claim_folder
from grasp_execution.log import note_stop

# Each of these replaces the cell file's key of the same name.
_CELL_KEYS = {
    "robot": "ur5, ma2010 or an arm's file",
    "gripper": "a gripper's name or file",
    "mount": "wrist or fixed",
    "calibration": "the hand-eye calibration's file",
    "board": "the calibration board, such as chessboard:10x7:0.025",
    "detector": "a detector's name, or module:Class",
    "weights": "the detector's own weights: an ONNX file, or a training run's folder",
    "target": "for roi and dope, the one class to pick, such as screwdriver",
    "planner": "auto, embedded or moveit",
    "objects": "household, tools, pipes, parcels, procedural, a set's file, a mesh or a folder",
    "layout": "pile, packed, scatter or stacked",
    "n": "objects in a scene",
    "scenes": "number of scenes",
    "seed": "seed of the scenes",
    "dry_run": "true to plan one pick and show it, without moving",
    "confirm": "true to wait for executor/proceed before each pick",
    "real_time": "true to pace the simulator by the wall clock (default: as rviz)",
}
_COMMON = {
    "cell": "a cell's name or file (default: the robot's simulated cell)",
    "rviz": "true to start RViz",
    "out": "a new or empty folder for the log or the samples (default: in runs/)",
}

# ros2 launch passes these options of its own on as arguments.
_PREFIX_OPTIONS = ("launch-prefix", "launch-prefix-filter")
# On SIGTERM, and after some errors, launch exits and leaves its nodes running, and the arm moving.
_END_WITH_LAUNCH = "setpriv --pdeathsig TERM"

Arguments = dict[str, str]
Start = Callable[[Arguments, dict[str, Any]], tuple[Graph, list[Node]]]


def trial_description() -> LaunchDescription:
    def start(arguments: Arguments, overrides: dict[str, Any]) -> tuple[Graph, list[Node]]:
        graph = _graph(arguments, overrides)
        check_trial(graph.cell)
        out = _folder(arguments)
        return graph, _actions(arguments, graph, graph.trial(out), out)

    return _description(start, {})


def perception_description() -> LaunchDescription:
    def start(arguments: Arguments, overrides: dict[str, Any]) -> tuple[Graph, list[Node]]:
        graph = _graph(arguments, overrides)
        return graph, _actions(arguments, graph, graph.perception())

    return _description(start, {})


def calibration_description() -> LaunchDescription:
    def start(arguments: Arguments, overrides: dict[str, Any]) -> tuple[Graph, list[Node]]:
        moving = not _is_true(arguments, "by_hand")
        cell = load_cell(arguments["cell"] or None, **overrides)
        if moving:
            check_motion(cell)
        graph = _graph(arguments, overrides | while_calibrating(cell, moving))
        return graph, _actions(arguments, graph, graph.calibration(_folder(arguments), moving))

    return _description(start, {"by_hand": "true to start no executor, and move the arm yourself"})


def _description(start: Start, more: dict[str, str]) -> LaunchDescription:
    declared = _CELL_KEYS | _COMMON | more
    known = (*declared, *_PREFIX_OPTIONS)

    def set_up(context: LaunchContext) -> list[Any]:
        # launch accepts a misspelt argument without a word. If another file includes this one,
        # the arguments may be that file's.
        file = Path(context.locals.current_launch_file_path).name
        started_directly = any(word.endswith(file) for word in sys.argv)
        for name in (word.partition(":=")[0] for word in context.argv if ":=" in word):
            if started_directly and name not in known:
                raise UnknownNameError("launch argument", name, declared)
        arguments = {name: context.launch_configurations.get(name, "") for name in known}
        rviz = _is_true(arguments, "rviz")
        overrides = {"real_time": str(rviz)} if rviz else {}
        overrides |= {name: arguments[name] for name in _CELL_KEYS if arguments[name]}
        graph, nodes = start(arguments, overrides)
        context.extend_globals({"grasp_graph": graph})  # its namespace is ours while it lives
        greeting = LogInfo(msg=f"The cell's namespace is {graph.namespace}")
        # RViz comes first, so that nothing starts if it is not installed.
        return [greeting, *([_rviz(arguments, graph)] if rviz else []), *nodes]

    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in declared.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=set_up)])


def _is_true(arguments: Arguments, name: str) -> bool:
    if (value := arguments[name].lower()) not in ("", "true", "false"):
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return value == "true"


def _graph(arguments: Arguments, overrides: dict[str, Any]) -> Graph:
    name = arguments["cell"] or None
    return Graph(load_cell(name, **overrides), name, overrides)


def _folder(arguments: Arguments) -> Path:
    return claim_folder(Path(arguments["out"]) if arguments["out"] else None)


def _actions(
    arguments: Arguments, graph: Graph, nodes: Sequence[NodeSpec], log: Path | None = None
) -> list[Node]:
    """When one node ends, all do. Only a trial's executor, the last node, may end by itself."""
    running = {node.name for node in nodes}
    failures: list[tuple[str, bool]] = []  # each with whether the executor has logged its cause

    def on_exit(node: NodeSpec) -> Callable[[Any, LaunchContext], Any]:
        def handle(event: Any, context: LaunchContext) -> Any:
            running.remove(node.name)
            may_end = log is not None and node is nodes[-1]
            if not context.is_shutdown and (event.returncode or not may_end):
                logged = may_end and event.returncode > 0
                failures.append((describe_end(node.name, event.returncode), logged))
            if failures and not running:
                cause, logged = failures[0]
                if log and not logged:
                    note_stop(log, cause)
                raise GraspError(cause)  # the only way to make launch exit non-zero
            return None if context.is_shutdown else Shutdown(reason=f"{node.name} ended")

        return handle

    return [
        Node(
            package="grasp_bringup",
            executable=node.executable,
            exec_name=node.executable,
            prefix=_prefix(arguments, node.executable),
            ros_arguments=node.ros_arguments,
            additional_env=graph.environment,
            output="screen",
            on_exit=on_exit(node),
        )
        for node in nodes
    ]


def _prefix(arguments: Arguments, executable: str) -> str:
    """A node's own prefix replaces the user's, so this applies that too."""
    chosen = re.match(arguments["launch-prefix-filter"], executable)
    return f"{_END_WITH_LAUNCH} {arguments['launch-prefix'] if chosen else ''}"


def _rviz(arguments: Arguments, graph: Graph) -> Node:
    config = str(config_dir() / "rviz/grasp.rviz")
    # RViz derives this name from the depth's, and makes it absolute, which leaves the namespace.
    info = "camera/camera/aligned_depth_to_color/camera_info"
    return Node(
        package="rviz2",
        executable="rviz2",
        exec_name="rviz2",
        prefix=_prefix(arguments, "rviz2"),
        arguments=["-d", config, "-f", graph.cell.arm_model.base_frame],
        ros_arguments=[*graph.placement(), "-r", f"/{info}:={info}"],
        parameters=[{"use_sim_time": graph.cell.simulated}],
        additional_env=graph.environment,
    )
