"""Which nodes a cell needs. The launch files and the `grasp` command both start them from here."""

import json
import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from grasp_core.cell import Cell
from grasp_ros.node import SIMULATION_NAMESPACE, claim

_MODULES = {
    "simulator": "grasp_sim.node",
    "camera": "grasp_perception.realsense",
    "robot_state": "grasp_ros.robot_state",
    "detector": "grasp_perception.node",
    "hand_eye": "calibration.node",
    "executor": "grasp_execution.node",
}
# These never follow a node's namespace unless told to.
_GLOBAL_TOPICS = ("clock", "tf", "tf_static")


@dataclass(frozen=True)
class NodeSpec:
    name: str
    ros_arguments: list[str]

    @property
    def module(self) -> str:
        return _MODULES[self.name]

    @property
    def command_line(self) -> list[str]:
        return ["--ros-args", "--disable-external-lib-logs", *self.ros_arguments]

    @property
    def executable(self) -> str:
        return f"grasp_{self.name}"


class Graph:
    """A simulated cell gets a namespace that nothing else on this machine has while this lives:
    /sim, or else /sim_2 and so on. That keeps it from real drivers and from other simulations."""

    def __init__(self, cell: Cell, cell_name: str | None, overrides: dict[str, Any]) -> None:
        self.cell = cell
        self._parameters = {"cell": cell_name or "", "overrides": json.dumps(overrides)}
        self.namespace, self.environment = "/", dict[str, str]()
        if cell.simulated:
            for number in count(1):
                self.namespace = SIMULATION_NAMESPACE + (f"_{number}" if number > 1 else "")
                self._claim = claim(self.namespace)
                if self._claim:
                    break
            if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET") == "SUBNET":
                self.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"

    def perception(self, out: Path | None = None, board: bool = False) -> list[NodeSpec]:
        """`out` is where the hand-eye node keeps samples. `board` puts one in a simulated cell."""
        cell = self.cell
        if cell.simulated:
            sources = [self._node("simulator", board=board)]
        else:
            wanted = {
                "camera": cell.camera.driver == "pyrealsense2",
                "robot_state": cell.publish_tf,
            }
            sources = [self._node(name) for name, needed in wanted.items() if needed]
        return [*sources, self._node("detector"), self._node("hand_eye", out=str(out or ""))]

    def calibration(self, out: Path, moving: bool = True) -> list[NodeSpec]:
        executor = self._node("executor", use_sim_time=self.cell.simulated)
        return [*self.perception(out, board=True), *([executor] if moving else [])]

    def trial(self, out: Path) -> list[NodeSpec]:
        """The run is over when the last of these, the executor, exits."""
        executor = self._node("executor", out=str(out), use_sim_time=self.cell.simulated)
        return [executor] if self.cell.remote_perception else [*self.perception(), executor]

    def placement(self) -> list[str]:
        """The ROS arguments that put any node, RViz too, into this cell."""
        rules = [f"__ns:={self.namespace}", *(f"/{topic}:={topic}" for topic in _GLOBAL_TOPICS)]
        return [word for rule in rules for word in ("-r", rule)]

    def _node(self, name: str, **more: object) -> NodeSpec:
        # ROS reads a parameter's value as YAML, and JSON is YAML that keeps a string a string.
        values = [
            f"{k}:={json.dumps(v, ensure_ascii=False)}"
            for k, v in (self._parameters | more).items()
        ]
        return NodeSpec(name, [*self.placement(), *(word for v in values for word in ("-p", v))])
