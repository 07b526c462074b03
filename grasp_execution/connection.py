"""How the executor waits on other nodes, and notices that one has gone quiet."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.client import Client
from sensor_msgs.msg import JointState
from unique_identifier_msgs.msg import UUID

from grasp_core.errors import FaultError
from grasp_core.image_messages import seconds
from grasp_core.pose import Array
from grasp_ros import names
from grasp_ros.node import CellNode

START_UP_S = 30.0
ANSWER_S = 2.0

_FROZEN_CLOCK_S = 4.0
_SETTLE_S = 0.5
_DEAF_S = 0.15
_CATCH_UP_S = 0.15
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
        self._polled = time.monotonic()
        self._arm_joints = node.cell.arm_model.joint_names
        # The arm's and the gripper's drivers may each publish their own joints.
        node.create_subscription(JointState, names.JOINT_STATES, self._on_joints, names.SENSOR)

    def poll(self, timeout: float = 0.0) -> None:
        """Handles what has arrived, waiting up to `timeout` for it, and runs every watcher."""
        patience = None
        while True:
            self.node.receive(timeout)
            self._require_running()
            try:
                for watcher in self.watchers:
                    watcher()
                self._polled = time.monotonic()
                return
            except FaultError:
                # If the executor was held up, so were its threads that read devices, and the
                # silence may be its own. They get a moment to catch up before it is a fault.
                now = time.monotonic()
                patience = patience or now + _CATCH_UP_S * (now - self._polled > _DEAF_S)
                if now >= patience:
                    raise
                timeout = _POLL_S

    def pause(self, duration: float) -> None:
        """Waits, by the wall's clock, and keeps watch."""
        end = time.monotonic() + duration
        while time.monotonic() < end:
            self.poll(_POLL_S)

    def silence(self, joints: list[str]) -> float:
        """How long the quietest of these joints has gone unreported, once it has been reported."""
        heard = [self._heard[name] for name in joints if name in self._heard]
        # A simulator's clock can leap ahead between two messages, so both clocks must agree.
        now, wall = self.node.now(), time.monotonic()
        return max((min(now - at, wall - at_wall) for at, at_wall in heard), default=0.0)

    def require_joints(self, within: float) -> None:
        if self.silence(self._arm_joints) > within:
            raise FaultError(
                f"The joint states are stale: none for {within:g} s. Check the link to the arm."
            )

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
            ANSWER_S,
            lambda: f"The joint states of {', '.join(joints)} have stopped.",
        )
        return np.array([self._positions[name] for name in joints])

    def wait(self, result: Callable[[], T | None], timeout: float, why: Callable[[], str]) -> T:
        """The first true `result`, within `timeout` by the cell's clock and the wall's."""
        self.poll()
        start, wall = self.node.now(), time.monotonic()
        while not (value := result()):
            if min(self.node.now() - start, time.monotonic() - wall) > timeout:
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

    def service_client(self, kind: type, name: str) -> Any:
        client = self.node.create_client(kind, self.node.device(name))
        self.wait_unwatched(client.service_is_ready, START_UP_S, f"No driver offers {name}.")
        return client

    def call(self, client: Client, request: Any) -> Any:
        self.poll()
        answer = client.call_async(request)
        self.wait(answer.done, ANSWER_S, lambda: f"{client.srv_name} does not answer.")
        return answer.result()

    def perform(
        self,
        client: ActionClient,
        goal: Any,
        timeout: float,
        device: str,
        cancel: bool,
        answer: float = ANSWER_S,
    ) -> Any:
        """The action's wrapped result. With `cancel`, any failure on the way stops the goal."""
        self.poll()
        identity = UUID(uuid=list(uuid4().bytes))
        sent = client.send_goal_async(goal, goal_uuid=identity)
        try:
            self.wait(sent.done, answer, lambda: f"The {device} does not answer.")
            if not sent.result().accepted:
                raise FaultError(f"The {device} rejected its goal.")
            ended = sent.result().get_result_async()
            self.wait(ended.done, timeout, lambda: f"The {device} did not finish in time.")
            return ended.result()
        except BaseException:
            # A goal whose acceptance was lost on the way may be running all the same.
            if cancel and (not self.settled(sent) or sent.result().accepted):
                self.settled(ClientGoalHandle(client, identity, None).cancel_goal_async())
            raise

    def settled(self, future: Any) -> bool:
        """Waits briefly for an answer, even after a fault: for the calls that stop things."""
        deadline = time.monotonic() + _SETTLE_S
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
        self.require_joints(self.node.cell.arm_driver.timeout)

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
