"""Frames and their base-frame grasps, from the other nodes' topics."""

import time
from collections import deque
from contextlib import suppress

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from grasp_core.errors import FaultError
from grasp_core.frame import Frame
from grasp_core.grasp import Detection
from grasp_core.image_messages import seconds
from grasp_execution.connection import START_UP_S, Connection
from grasp_execution.motion import Motion
from grasp_ros import names
from grasp_ros.camera import CameraFeed
from grasp_ros.messages import Detection3DArray, to_grasps
from grasp_ros.tf import TransformBuffer

_SETTLE_S = 0.04  # a frame's exposure must not reach back into the motion
_TIMEOUT_S = 3.0
_WATCH_PERIOD_S = 0.03
_STALE = "The camera's frames are stale: no new colour and depth have come."
_PAIRS_KEPT = 45


class TopicSight:
    def __init__(self, connection: Connection, motion: Motion) -> None:
        node = connection.node
        self._connection, self._motion = connection, motion
        self._feed = CameraFeed(node, TransformBuffer(node), _PAIRS_KEPT)
        self._grasps: Detection3DArray | None = None
        self._rejected: deque[tuple[float, dict[str, int]]] = deque(maxlen=_PAIRS_KEPT)
        self._complaint = ""
        self._last_used = -1.0
        self._placed = (-1.0, 0.0)  # the newest frame that TF could place: its stamp, and when
        node.create_subscription(
            Detection3DArray, names.BASE_GRASPS, self._on_grasps, names.RELIABLE
        )
        node.create_subscription(
            DiagnosticArray, names.DIAGNOSTICS, self._on_status, names.RELIABLE
        )

    def await_first(self) -> None:
        try:
            self._connection.wait_unwatched(lambda: self._newest(-1.0), START_UP_S, "")
        except FaultError as error:
            raise FaultError(str(error) or self._why(-1.0)) from None
        if not self._connection.node.cell.simulated:  # the simulator renders only at rest
            self._connection.watchers.append(self._watch_camera)

    def look(self) -> tuple[Frame, Detection]:
        after = max(self._motion.arrived_at + _SETTLE_S, self._last_used)
        self._complaint = ""
        frame, detection = self._connection.wait(
            lambda: self._newest(after), _TIMEOUT_S, lambda: self._why(after)
        )
        self._last_used = frame.stamp
        return frame, detection

    def glance(self) -> Frame:
        return self._connection.wait(self._newest_frame, _TIMEOUT_S, lambda: _STALE)

    def _newest_frame(self) -> Frame | None:
        for pair in reversed([pair for pair in self._feed.pairs if pair.stamp > self._last_used]):
            with suppress(FaultError):  # its transform is on its way
                return self._feed.frame(pair)
        return None

    def _watch_camera(self) -> None:
        stamp, when = self._placed
        if time.monotonic() - when < _WATCH_PERIOD_S:
            return
        cause = _STALE
        for pair in reversed([pair for pair in self._feed.pairs if pair.stamp > stamp]):
            try:
                self._feed.base_from_camera(pair)
            except FaultError as error:
                cause = f"A transform is missing. {error}"
            else:
                self._placed = (pair.stamp, time.monotonic())
                return
        timeout = self._connection.node.cell.camera.timeout
        if time.monotonic() - when > timeout:
            self._connection.require_joints(timeout / 2)  # without them, TF stops too
            raise FaultError(cause)

    def _newest(self, after: float) -> tuple[Frame, Detection] | None:
        if self._grasps is None or (stamp := seconds(self._grasps.header.stamp)) <= after:
            return None
        pair = next((pair for pair in self._feed.pairs if pair.stamp == stamp), None)
        rejected = dict(self._rejected).get(stamp)
        if pair is None or rejected is None:
            return None
        try:
            return self._feed.frame(pair), Detection(to_grasps(self._grasps), rejected)
        except FaultError as error:
            self._complaint = str(error)
            return None

    def _why(self, after: float) -> str:
        if not any(pair.stamp > after for pair in self._feed.pairs):
            return _STALE
        return f"No grasps have come for the newest frames. {self._complaint}".strip()

    def _on_grasps(self, message: Detection3DArray) -> None:
        if message.header.frame_id == self._connection.node.cell.arm_model.base_frame:
            self._grasps = message
        else:
            self._complaint = f"They are in {message.header.frame_id!r}, not the base frame."

    def _on_status(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name in ("detector", "hand_eye") and status.level == DiagnosticStatus.ERROR:
                self._complaint = status.message
            elif status.name == "detector":
                counts = {pair.key: int(pair.value) for pair in status.values}
                self._rejected.append((seconds(message.header.stamp), counts))
