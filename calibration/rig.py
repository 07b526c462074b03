"""The camera and the arm, as the hand-eye node reaches them over ROS."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped

from calibration.refusals import RefusedError
from grasp_core.errors import FaultError, UnreachableError
from grasp_core.frame import Frame
from grasp_core.pose import Pose
from grasp_core.robot import FLANGE
from grasp_ros import names
from grasp_ros.camera import CameraFeed
from grasp_ros.messages import header, pose_message
from grasp_ros.node import CellNode
from grasp_ros.tf import TransformBuffer

_REST_S = 0.25  # longer than a camera's latency
_STILL_M = 0.0002
_STILL_RAD = np.radians(0.02)
_SETTLING_TRIES = 10
_FRAME_TIMEOUT_S = 10.0
_DISCOVERY_S = 5.0
_MOVE_TIMEOUT_S = 180.0
_PAIRS_KEPT = 8

T = TypeVar("T")


class TopicRig:
    def __init__(
        self, node: CellNode, transforms: TransformBuffer, background: Callable[[], None]
    ) -> None:
        """`background` is the node's usual work, which goes on while this waits."""
        self._node, self._transforms, self._background = node, transforms, background
        self._feed: CameraFeed | None = None  # images are costly, so only once they are needed
        self._base_frame = node.cell.arm_model.base_frame
        self._result: DiagnosticArray | None = None
        self._goals = node.create_publisher(PoseStamped, names.GOAL, names.RELIABLE)
        node.create_subscription(
            DiagnosticArray, names.GOAL_RESULT, self._on_result, names.RELIABLE
        )

    def sample(self) -> tuple[Frame, Pose]:
        self._feed = self._feed or CameraFeed(self._node, self._transforms, _PAIRS_KEPT)
        self._node.receive(0)
        self._feed.pairs.clear()
        frame, pose = self._next(self._feed, -np.inf)
        for _ in range(_SETTLING_TRIES):
            before = pose
            frame, pose = self._next(self._feed, frame.stamp + _REST_S)
            shift = np.linalg.norm(pose.position - before.position)
            if shift < _STILL_M and pose.angle_to(before) < _STILL_RAD:
                return frame, pose
        raise RefusedError("the arm is moving. Let it come to rest first.")

    def can_move(self) -> bool:
        """An executor that has only just started takes a moment to be discovered."""
        deadline = time.monotonic() + _DISCOVERY_S
        self._wait(lambda: self._has_executor() or time.monotonic() > deadline, np.inf, "")
        return self._has_executor()

    def _has_executor(self) -> bool:
        return self._node.count_publishers(self._node.resolve_topic_name(names.GOAL_RESULT)) > 0

    def move(self, base_from_tool: Pose) -> None:
        self._wait(self._goals.get_subscription_count, _FRAME_TIMEOUT_S, "No executor takes goals.")
        at = header(self._node.now(), self._base_frame)
        self._goals.publish(PoseStamped(header=at, pose=pose_message(base_from_tool)))

        def answer() -> DiagnosticStatus | None:
            if self._result and self._result.header == at:
                return self._result.status[0]
            if not self._has_executor():
                raise FaultError("The executor has ended.")
            return None

        status = self._wait(answer, _MOVE_TIMEOUT_S, "The executor does not answer.")
        if status.level != DiagnosticStatus.OK:
            refused = status.level == DiagnosticStatus.WARN
            raise (UnreachableError if refused else FaultError)(status.message)

    def _next(self, feed: CameraFeed, after: float) -> tuple[Frame, Pose]:
        problem = "The camera sends no new frames."

        def placed() -> tuple[Frame, Pose] | None:
            nonlocal problem
            for pair in (pair for pair in feed.pairs if pair.stamp >= after):
                try:
                    pose = self._transforms.lookup(self._base_frame, FLANGE, pair.stamp)
                    return feed.frame(pair), pose
                except FaultError as error:
                    problem = str(error)
            return None

        try:
            return self._wait(placed, _FRAME_TIMEOUT_S, "")
        except FaultError as error:
            raise FaultError(str(error) or problem) from None

    def _wait(self, result: Callable[[], T | None], timeout: float, why: str) -> T:
        deadline = time.monotonic() + timeout
        while not (value := result()):
            if self._node.interrupted or time.monotonic() > deadline:
                raise FaultError("Interrupted." if self._node.interrupted else why)
            self._node.receive(0.02)
            self._background()
        return value

    def _on_result(self, message: DiagnosticArray) -> None:
        self._result = message
