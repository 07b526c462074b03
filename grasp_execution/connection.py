"""How the executor waits on other nodes, and notices that one has gone quiet."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState

from grasp_core.errors import FaultError
from grasp_core.pose import Array
from grasp_ros import names
from grasp_ros.node import CellNode

START_UP_S = 60.0
STALE_JOINTS_S = 0.5

_FROZEN_CLOCK_S = 4.0
_ANSWER_S = 2.0
_POLL_S = 0.01

T = TypeVar("T")


class Connection:
    """Waits raise FaultError on Ctrl-C and, if watched, on stale joints or a frozen clock."""

    def __init__(self, node: CellNode) -> None:
        self.node = node
        self._positions: dict[str, float] = {}
        self._heard: dict[str, tuple[float, float]] = {}  # by the cell's clock and the wall's
        self._watched = [*node.cell.arm_model.joint_names, node.cell.gripper_model.joint_names[0]]
        # The arm's and the gripper's drivers may each publish their own joints.
        node.create_subscription(JointState, names.JOINT_STATES, self._on_joints, names.SENSOR)

    def await_joints(self) -> None:
        self.wait_unwatched(
            lambda: self._heard.keys() >= set(self._watched),
            START_UP_S,
            f"{names.JOINT_STATES} does not report all of {', '.join(self._watched)}.",
        )

    def positions(self, joints: list[str]) -> Array:
        """From a message that arrives after this call."""
        self.node.receive(0)
        asked = time.monotonic()
        self.wait(
            lambda: all(self._heard[name][1] > asked for name in joints),
            _ANSWER_S,
            lambda: "The joint states have stopped.",
        )
        return np.array([self._positions[name] for name in joints])

    def wait(self, result: Callable[[], T | None], timeout: float, why: Callable[[], str]) -> T:
        """The first true `result`, within `timeout` by the cell's clock."""
        node = self.node
        node.receive(0)
        start, ticked = node.now(), (node.now(), time.monotonic())
        while not (value := self._unless_interrupted(result)):
            node.receive(_POLL_S)
            now, wall = node.now(), time.monotonic()
            if now != ticked[0]:
                ticked = (now, wall)
            if wall - ticked[1] > _FROZEN_CLOCK_S:
                raise FaultError("The clock has stopped: the simulator is not answering.")
            # A simulator can pass half a second of its time between two readings of the wall clock.
            heard, heard_wall = min(self._heard[name] for name in self._watched)
            if min(now - heard, wall - heard_wall) > STALE_JOINTS_S:
                raise FaultError(f"The joint states are more than {STALE_JOINTS_S} s old.")
            if now - start > timeout and not result():
                raise FaultError(why())
        return value

    def wait_unwatched(self, result: Callable[[], T | None], timeout: float, why: str) -> T:
        """For while the arm is at rest and the cell may be starting. `timeout` is wall time."""
        deadline = time.monotonic() + timeout
        while not (value := self._unless_interrupted(result)):
            if time.monotonic() > deadline:
                raise FaultError(why)
            self.node.receive(_POLL_S)
        return value

    def action_client(self, kind: type, name: str) -> ActionClient:
        client = ActionClient(self.node, kind, self.node.device(name))
        self.wait_unwatched(client.server_is_ready, START_UP_S, f"No driver offers {name}.")
        return client

    def perform(
        self, client: ActionClient, goal: Any, timeout: float, device: str, cancel: bool
    ) -> Any:
        """The action's wrapped result. With `cancel`, any failure on the way stops the goal."""
        self._unless_interrupted(lambda: None)
        sent = client.send_goal_async(goal)
        try:
            self.wait(sent.done, _ANSWER_S, lambda: f"The {device} does not answer.")
            if not sent.result().accepted:
                raise FaultError(f"The {device} rejected its goal.")
            ended = sent.result().get_result_async()
            self.wait(ended.done, timeout, lambda: f"The {device} did not finish in time.")
            return ended.result()
        except BaseException:
            if cancel and self._settled(sent) and sent.result().accepted:
                self._settled(sent.result().cancel_goal_async())
            raise

    def _settled(self, future: Any) -> bool:
        deadline = time.monotonic() + _ANSWER_S / 4
        while not future.done() and time.monotonic() < deadline:
            self.node.receive(_POLL_S)
        return future.done()

    def _unless_interrupted(self, result: Callable[[], T | None]) -> T | None:
        if self.node.interrupted:
            raise FaultError("Interrupted.")
        return result()

    def _on_joints(self, message: JointState) -> None:
        positions = dict(zip(message.name, message.position, strict=False))
        self._positions |= positions
        self._heard |= dict.fromkeys(positions, (self.node.now(), time.monotonic()))
