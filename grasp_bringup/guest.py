"""Joining a cell from the command's own process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions

from grasp_bringup.graph import Graph


@contextmanager
def as_guest(graph: Graph) -> Iterator[None]:
    """A node that is made inside this has the executor's arguments, and hears what that would."""
    os.environ.update(graph.environment)
    arguments = graph.trial(Path())[-1].command_line
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.try_shutdown()
