"""What every node shares: its cell, a single-threaded loop, and an orderly end."""

import errno
import json
import os
import signal
import socket
import sys
import time
from collections.abc import Callable

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from grasp_core.cell import load_cell
from grasp_core.errors import GraspError, InputError

SIMULATION_NAMESPACE = "/sim"
_MAX_DRAIN_S = 0.05  # a flood of messages cannot keep a node from its own work


class CellNode(Node):
    """Parameters: `cell`, a name or file, and `overrides`, a JSON object of its keys to replace."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        overrides = json.loads(self.setting("overrides") or "{}")
        self.cell = load_cell(self.setting("cell") or None, **overrides)
        if self.cell.simulated != self.get_namespace().startswith(SIMULATION_NAMESPACE):
            raise InputError(
                f"Simulated cells, and only they, run in a namespace that starts with "
                f"{SIMULATION_NAMESPACE}, which keeps them away from real drivers."
            )
        self.interrupted = False
        self._spinner = SingleThreadedExecutor(context=self.context)
        self._spinner.add_node(self)

    def be_the_only_one(self) -> None:
        """Two executors would fight over the arm, and two calibrations over TF."""
        self._claim = claim(self.get_fully_qualified_name())
        if self._claim is None:
            raise InputError(
                f"This cell already has a running {self.get_name()} node. End that run first."
            )

    def setting(self, name: str) -> str:
        return self.declare_parameter(name, "", ParameterDescriptor(read_only=True)).value

    def device(self, name: str) -> str:
        """A driver's topic or action. A simulated cell's never leaves the namespace."""
        return name.lstrip("/") if self.cell.simulated else name

    def now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def receive(self, timeout: float) -> None:
        """Waits up to `timeout` for a message, then handles everything that has arrived."""
        self._spinner.spin_once(timeout)
        deadline = time.monotonic() + _MAX_DRAIN_S
        while time.monotonic() < deadline:
            try:
                task, _, _ = self._spinner.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                return
            task()
            task.result()  # raises what the callback raised

    def run(self) -> None:
        while not self.interrupted:
            self.receive(0.1)
            self.work()

    def work(self) -> None:
        """Called whenever messages have been handled."""


def claim(name: str) -> socket.socket | None:
    """A lock on a name in this machine's ROS domain, or None if it is taken. It is an abstract
    socket, which the kernel frees however its owner ends."""
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0grasp_bringup{name}:{os.environ.get('ROS_DOMAIN_ID') or 0}")
    except OSError as error:
        lock.close()
        if error.errno == errno.EADDRINUSE:
            return None
        raise
    return lock


def run_node(make: Callable[[], CellNode]) -> None:
    """A node's whole life. A foreseen failure ends it with one line and that error's exit code."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    code = 0
    try:
        node = make()
        # Only a flag: the node decides where to stop, so no log or goal is left half done.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: setattr(node, "interrupted", True))
        node.run()
    except GraspError as error:
        print(error, file=sys.stderr)
        code = error.exit_code
    rclpy.try_shutdown()
    sys.exit(code)
