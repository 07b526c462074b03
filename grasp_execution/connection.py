"""How the executor waits on other nodes, and notices that one has gone quiet."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState

from grasp_core.errors import FaultError
from grasp_core.pose import Array
from grasp_ros import names
from grasp_ros.messages import seconds
from grasp_ros.node import CellNode

START_UP_S = 30.0
STALE_JOINTS_S = 0.3

_FROZEN_CLOCK_S = 4.0
_ANSWER_S = 2.0
_POLL_S = 0.01

T = TypeVar("T")


class Connection:
    """Everything here raises FaultError once the run is stopped or interrupted.

    A driver adds its own checks to `watchers`, which raise FaultError and must not block, and
    whatever it has to undo when the run ends to `cleanup`.
    """

    def __init__(self, node: CellNode) -> None:
        self.node = node
        self.watchers: list[Callable[[], None]] = [self._watch_clock, self._watch_joints]
        self.cleanup = ExitStack()
        self.stop_reason = ""
        self._positions: dict[str, float] = {}
        self._stamps: dict[str, float] = {}
        self._heard: dict[str, tuple[float, float]] = {}  # by the cell's clock and the wall's
        self._ticked = (node.now(), time.monotonic())
        self._arm_joints = node.cell.arm_model.joint_names
        # The arm's and the gripper's drivers may each publish their own joints.
        node.create_subscription(JointState, names.JOINT_STATES, self._on_joints, names.SENSOR)

    def poll(self, timeout: float = 0.0) -> None:
        """Handles what has arrived, waiting up to `timeout` for it, and runs every watcher."""
        self.node.receive(timeout)
        self._require_running()
        for watcher in self.watchers:
            watcher()

    def await_joints(self) -> None:
        self.wait_unwatched(
            lambda: self._heard.keys() >= set(self._arm_joints),
            START_UP_S,
            f"{names.JOINT_STATES} does not report all of {', '.join(self._arm_joints)}.",
        )

    def positions(self, joints: list[str]) -> Array:
        """From a message that arrives after this call."""
        self.node.receive(0)
        asked = time.monotonic()
        self.wait(
            lambda: all(self._heard.get(name, (0, 0))[1] > asked for name in joints),
            _ANSWER_S,
            lambda: f"The joint states of {', '.join(joints)} have stopped.",
        )
        return np.array([self._positions[name] for name in joints])

    def wait(self, result: Callable[[], T | None], timeout: float, why: Callable[[], str]) -> T:
        """The first true `result`, within `timeout` by the cell's clock."""
        self.poll()
        start = self.node.now()
        while not (value := result()):
            if self.node.now() - start > timeout:
                raise FaultError(why())
            self.poll(_POLL_S)
        return value

    def wait_unwatched(self, result: Callable[[], T | None], timeout: float, why: str) -> T:
        """For while the arm is at rest and the cell may be starting. `timeout` is wall time."""
        deadline = time.monotonic() + timeout
        while not (value := result()):
            if time.monotonic() > deadline:
                raise FaultError(why)
            self.node.receive(_POLL_S)
            self._require_running()
        self._ticked = (self.node.now(), time.monotonic())
        return value

    def action_client(self, kind: type, name: str) -> ActionClient:
        client = ActionClient(self.node, kind, self.node.device(name))
        self.wait_unwatched(client.server_is_ready, START_UP_S, f"No driver offers {name}.")
        return client

    def perform(
        self, client: ActionClient, goal: Any, timeout: float, device: str, cancel: bool
    ) -> Any:
        """The action's wrapped result. With `cancel`, any failure on the way stops the goal."""
        self.poll()
        sent = client.send_goal_async(goal)
        try:
            self.wait(sent.done, _ANSWER_S, lambda: f"The {device} does not answer.")
            if not sent.result().accepted:
                raise FaultError(f"The {device} rejected its goal.")
            ended = sent.result().get_result_async()
            self.wait(ended.done, timeout, lambda: f"The {device} did not finish in time.")
            return ended.result()
        except BaseException:
            if cancel and self.settled(sent) and sent.result().accepted:
                self.settled(sent.result().cancel_goal_async())
            raise

    def settled(self, future: Any) -> bool:
        """Waits briefly for an answer, even after a fault: for the calls that stop things."""
        deadline = time.monotonic() + _ANSWER_S / 4
        while not future.done() and time.monotonic() < deadline:
            self.node.receive(_POLL_S)
        return future.done()

    def _require_running(self) -> None:
        if self.stop_reason or self.node.interrupted:
            raise FaultError(self.stop_reason or "Interrupted.")

    def _watch_clock(self) -> None:
        now, wall = self.node.now(), time.monotonic()
        if now != self._ticked[0]:
            self._ticked = (now, wall)
        if wall - self._ticked[1] > _FROZEN_CLOCK_S:
            raise FaultError("The clock has stopped: the simulator is not answering.")

    def _watch_joints(self) -> None:
        # A simulator's clock can leap ahead between two messages, so both clocks must agree.
        heard, heard_wall = min(self._heard.get(name, (np.inf,) * 2) for name in self._arm_joints)
        if min(self.node.now() - heard, time.monotonic() - heard_wall) > STALE_JOINTS_S:
            raise FaultError(f"The joint states are stale: none for {STALE_JOINTS_S} s.")

    def _on_joints(self, message: JointState) -> None:
        """A driver that repeats an old reading, stamp and all, has not been heard from."""
        stamp, heard = seconds(message.header.stamp), (self.node.now(), time.monotonic())
        for name, position in zip(message.name, message.position, strict=False):
            if self._stamps.get(name) != stamp:
                self._positions[name], self._stamps[name], self._heard[name] = (
                    position,
                    stamp,
                    heard,
                )
