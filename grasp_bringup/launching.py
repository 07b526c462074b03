"""The graph as launch actions, for the files in launch/."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from grasp_bringup.graph import Graph, NodeSpec
from grasp_bringup.preflight import check_trial
from grasp_bringup.processes import describe_end
from grasp_core.cell import Cell, load_cell
from grasp_core.errors import GraspError, UnknownNameError
from grasp_core.files import config_dir
from grasp_execution.log import claim_folder, note_stop

_CELL_ARGUMENTS = {
    "robot": "ur5, ma2010 or an arm's file",
    "gripper": "robotiq_2f85 or a gripper's file",
    "mount": "wrist or fixed",
    "detector": "a detector's name, or module:Class",
    "planner": "embedded",
    "objects": "household, an object set's file, or a folder of meshes",
    "layout": "pile, packed or scatter",
    "n": "objects in a scene",
    "scenes": "number of scenes",
    "seed": "seed of the scenes",
    "real_time": "pace the simulator by the wall clock (default: as rviz)",
}
_RUN_ARGUMENTS = {
    "cell": "a cell's name or file (default: the robot's simulated cell)",
    "rviz": "true to start RViz",
    "out": "a new or empty folder for the log",
}

Arguments = dict[str, str]


def trial_description() -> LaunchDescription:
    def start(cell: Cell, graph: Graph, arguments: Arguments) -> list[Node]:
        check_trial(cell)
        out = claim_folder(Path(arguments["out"]) if arguments["out"] else None)
        return _actions(graph, graph.trial(out), out)

    return _description(start)


def perception_description() -> LaunchDescription:
    return _description(lambda cell, graph, arguments: _actions(graph, graph.perception(), None))


def _description(start: Callable[[Cell, Graph, Arguments], list[Node]]) -> LaunchDescription:
    declared = _CELL_ARGUMENTS | _RUN_ARGUMENTS

    def set_up(context: LaunchContext) -> list[Any]:
        # launch itself accepts a misspelt argument without a word.
        for name in (word.partition(":=")[0] for word in context.argv if ":=" in word):
            if name not in declared:
                raise UnknownNameError("launch argument", name, declared)
        arguments = {name: context.launch_configurations[name] for name in declared}
        rviz = arguments["rviz"].lower() in ("true", "1")
        overrides = {"real_time": "true"} if rviz else {}
        overrides |= {name: arguments[name] for name in _CELL_ARGUMENTS if arguments[name]}
        cell = load_cell(arguments["cell"] or None, **overrides)
        graph = Graph(cell, arguments["cell"], overrides)
        actions = [LogInfo(msg=f"The cell's namespace is {graph.namespace}")]
        return [*actions, *start(cell, graph, arguments), *([_rviz(cell, graph)] if rviz else [])]

    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in declared.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=set_up)])


def _actions(graph: Graph, nodes: Sequence[NodeSpec], out: Path | None) -> list[Node]:
    failure: list[str] = []

    def on_exit(node: NodeSpec) -> Callable[[Any, LaunchContext], Any]:
        def handle(event: Any, context: LaunchContext) -> Any:
            is_last = out is not None and node is nodes[-1]
            if not context.is_shutdown and not (is_last and event.returncode == 0):
                failure.append(describe_end(node.name, event.returncode))
            if failure and (is_last or out is None):
                if out and not (
                    len(failure) == 1 and event.returncode > 0 and not context.is_shutdown
                ):
                    note_stop(out, failure[0])
                raise GraspError(failure[0])  # the only way to make launch exit non-zero
            return None if context.is_shutdown else Shutdown(reason=f"{node.name} ended")

        return handle

    return [
        Node(
            package="grasp_bringup",
            executable=node.executable,
            ros_arguments=node.ros_arguments,
            additional_env=graph.environment,
            output="screen",
            on_exit=on_exit(node),
        )
        for node in nodes
    ]


def _rviz(cell: Cell, graph: Graph) -> Node:
    config = str(config_dir() / "rviz/grasp.rviz")
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", config, "-f", cell.arm_model.base_frame],
        ros_arguments=graph.placement(),
        parameters=[{"use_sim_time": cell.simulated}],
        additional_env=graph.environment,
    )
