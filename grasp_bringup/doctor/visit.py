"""The doctor's own node in the cell, and the stack's nodes that it has to start for itself."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from grasp_bringup.graph import Graph
from grasp_bringup.guest import as_guest
from grasp_bringup.processes import Processes
from grasp_core.cell import Cell
from grasp_core.errors import FaultError, GraspError
from grasp_core.pose import Array
from grasp_core.protocols import Arm
from grasp_execution.arms import connect_arm
from grasp_execution.connection import START_UP_S, Connection
from grasp_ros.camera import CameraFeed
from grasp_ros.node import CellNode
from grasp_ros.tf import TransformBuffer

_DISCOVERY_S = 1.5  # by when every running node has made itself known
_POLL_S = 0.01
_PAIRS_KEPT = 30

T = TypeVar("T")


class _BriefConnection(Connection):
    """A trial waits for drivers that are still starting. The doctor expects them to be up."""

    def __init__(self, node: CellNode, patience: float) -> None:
        super().__init__(node)
        self._patience = patience

    def wait_unwatched(self, result: Callable[[], T | None], timeout: float, why: str) -> T:
        return super().wait_unwatched(result, min(timeout, self._patience), why)


class Visit:
    def __init__(self, graph: Graph, folder: Path, patience: float, cleanup: ExitStack) -> None:
        self.node = node = CellNode("doctor")
        cleanup.callback(node.destroy_node)
        self.cell = node.cell
        self.patience = max(patience, START_UP_S) if self.cell.simulated else patience
        self.transforms = TransformBuffer(node)
        self.feed = CameraFeed(node, self.transforms, _PAIRS_KEPT)
        self.connection = _BriefConnection(node, self.patience)
        cleanup.enter_context(self.connection.cleanup)
        self._graph, self._folder, self._cleanup = graph, folder, cleanup
        self._specs = {spec.name: spec for spec in graph.perception()}
        self._started: list[Processes] = []
        self._arm: Arm | GraspError | None = None
        self._discovered = time.monotonic() + _DISCOVERY_S

    def wait(self, result: Callable[[], T | None], timeout: float | None = None) -> T | None:
        """The first true `result`, if it comes in time. Raises if a node started here has ended."""
        deadline = time.monotonic() + (self.patience if timeout is None else timeout)
        self.node.receive(0)
        while not (value := result()) and time.monotonic() < deadline:
            self._watch_started()
            self.node.receive(_POLL_S)
        return value

    def running(self, name: str) -> bool:
        """Whether that node of the stack is up. A simulated cell is the doctor's own, and new."""
        timeout = 0 if self.cell.simulated else self._discovered - time.monotonic()
        return bool(self.wait(lambda: self._sees(name), timeout))

    def lacks(self, name: str) -> bool:
        """Whether the cell needs that node of the stack, and it is not up."""
        return name in self._specs and not self.running(name)

    def start(self, name: str, ready: Callable[[], object]) -> None:
        processes = Processes([self._specs[name]], self._graph.environment, self._folder)
        self._started.append(self._cleanup.enter_context(processes))
        if not self.wait(lambda: self._sees(name) and ready(), START_UP_S):
            raise FaultError(f"The {name} node has not started within {START_UP_S:g} s.")

    def joints(self) -> Array:
        """The arm's angles. A running executor owns the devices, so they are then overheard."""
        if self.running("executor"):
            self.connection.await_joints()
            return self.connection.positions(self.cell.arm_model.joint_names)
        if self._arm is None:
            try:
                self._arm = connect_arm(self.connection)
                self.connection.await_joints()
            except GraspError as error:
                self._arm = error
        if isinstance(self._arm, GraspError):
            raise self._arm
        return self._arm.joints()

    def _watch_started(self) -> None:
        for processes in self._started:
            try:
                processes.finished()
            except GraspError:
                self._started.remove(processes)  # its end breaks one link, not every later one
                raise

    def _sees(self, name: str) -> bool:
        return (name, self.node.get_namespace()) in self.node.get_node_names_and_namespaces()


@contextmanager
def visiting(cell: Cell, cell_name: str | None, patience: float) -> Iterator[Visit]:
    graph = Graph(cell, cell_name, {})
    with TemporaryDirectory() as folder, as_guest(graph), ExitStack() as cleanup:
        yield Visit(graph, Path(folder), patience, cleanup)
