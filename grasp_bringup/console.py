"""The terminal's line to a running cell, for people without the `ros2` command."""

import os
import select
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Self

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from grasp_bringup.graph import Graph
from grasp_ros import names

KEYS = "Enter: go on   y: the last pick succeeded   n: it failed   s: stop"

_SERVICES = {"": names.PROCEED, "y": names.MARK_SUCCESS, "n": names.MARK_FAILURE, "s": names.STOP}
_POLL_S = 0.05


class Console:
    """`alive` is called during every wait, and raises if the cell's nodes have ended."""

    def __init__(self, graph: Graph, alive: Callable[[], object]) -> None:
        os.environ.update(graph.environment)
        self._alive = alive
        self._context = Context()
        self._context.init(args=["--ros-args", "--disable-external-lib-logs"])
        self._node = Node("console", namespace=graph.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._node.create_subscription(String, names.PROMPT, self._on_prompt, names.LATCHED)
        self._client = cache(partial(self._node.create_client, Trigger))
        for service in _SERVICES.values():  # so that they are discovered before the first key
            self._client(service)
        self._typing = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._node.destroy_node()
        self._context.try_shutdown()

    def attend(self) -> None:
        """Shows the executor's requests, and passes on what has been typed."""
        self._executor.spin_once(_POLL_S)
        if not (self._typing and select.select([sys.stdin], [], [], 0)[0]):
            return
        typed = os.read(sys.stdin.fileno(), 1024).decode(errors="replace")
        self._typing = bool(typed)
        for key in typed.lower().splitlines():
            service = _SERVICES.get(key.strip())
            if service and self._client(service).service_is_ready():
                answer = self._client(service).call_async(Trigger.Request())
                answer.add_done_callback(lambda done: print(done.result().message, file=sys.stderr))
            else:
                print("The executor is not ready." if service else KEYS, file=sys.stderr)

    def await_publisher(self, topic: str) -> None:
        self._wait(lambda: self._node.count_publishers(self._node.resolve_topic_name(topic)))

    def call(self, service: str) -> Trigger.Response:
        client = self._client(service)
        self._wait(client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        self._wait(answer.done)
        return answer.result()

    def _wait(self, done: Callable[[], object]) -> None:
        while not done():
            self._alive()
            self._executor.spin_once(_POLL_S)

    def _on_prompt(self, prompt: String) -> None:
        if prompt.data:
            print(f"{prompt.data}\n  {KEYS}", file=sys.stderr)
