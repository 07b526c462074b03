"""A Robotiq 2F gripper, spoken to directly over one of `robotiq_links`."""

import time
from collections.abc import Callable
from threading import Lock

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import FaultError, InputError
from grasp_execution.arms.reporter import report_joints
from grasp_execution.connection import ANSWER_S, Connection
from grasp_execution.grippers.robotiq_links import Link, Status

# What counts 0 and 255 stand for: the force in N, and the speed in m/s.
_RANGES = {"robotiq_2f85": ((20, 235), (0.02, 0.15)), "robotiq_2f140": ((10, 125), (0.03, 0.25))}
_FULL = 255
_STROKE_COUNTS = (3, 230)
_RESET, _READY = 0, 3
_MOVING, _HOLDING = 0, 2
_PERIOD_S = 0.02
_TIMEOUT_S = 10.0  # the slowest stroke takes under 5 s, and activating makes two fast ones
_WAS_NOT_POLLED = 0x09  # any pause of a second raises this fault, and the next request ends it
_FAULTS = {
    0x05: "its activation is not complete",
    0x07: "it is not activated",
    0x08: "it is too hot; let it cool",
    0x0A: "its supply voltage is too low",
    0x0B: "an automatic release is in progress",
    0x0C: "an internal fault",
    0x0D: "its activation failed; check that the fingers are free",
    0x0E: "overcurrent",
    0x0F: "an automatic release has been made",
}


class RobotiqGripper:
    """It is activated by its first command if it needs that, and never again in the same run:
    activating sweeps the fingers, and would drop what they hold."""

    def __init__(self, connection: Connection, open_link: Callable[[Cell], Link]) -> None:
        cell = connection.node.cell
        self._connection, self._model = connection, cell.gripper_model
        kind = next((name for name in _RANGES if self._model.name.startswith(name)), None)
        if kind is None:
            raise InputError(
                f"The {cell.gripper_driver.type} driver needs a gripper whose name starts with "
                f"{' or '.join(_RANGES)}, not {self._model.name}."
            )
        forces, speeds = _RANGES[kind]
        self._force = round(float(np.interp(self._model.force, forces, (0, _FULL))))
        self._speed = round(float(np.interp(self._model.speed, speeds, (0, _FULL))))
        self._timeout = cell.gripper_driver.timeout
        self._link, self._lock = open_link(cell), Lock()
        connection.cleanup.callback(self._link.close)
        self._status: Status | None = None
        self._asked_at = self._answered_at = time.monotonic()
        self._trouble, self._in_control = "", False
        report_joints(connection, self._model.joint_names[:1], self._read, _PERIOD_S)
        try:
            connection.wait_unwatched(lambda: self._status, ANSWER_S + self._timeout, "")
        except FaultError as error:
            raise FaultError(str(error) or self._silent()) from None
        connection.watchers.append(self._watch)

    def opening(self) -> float:
        return self._model.opening_at(self._position(self._await(lambda _: True, "answer")))

    def open(self, opening: float) -> None:
        position = self._model.position_at(opening)
        self._move(round(float(np.interp(position, (0, self._model.closed), _STROKE_COUNTS))))

    def close(self) -> None:
        self._move(_FULL)

    def holding(self) -> bool:
        """Fingers that lose their object close further, and only then say what they have."""
        return self._await(lambda status: status.motion != _MOVING, "stop").motion == _HOLDING

    def _move(self, count: int) -> None:
        if not self._in_control:
            self._activate()
        self._write(lambda: self._link.move(count, self._speed, self._force))
        self._await(lambda now: now.going and now.echo == count and now.motion != _MOVING, "stop")

    def _activate(self) -> None:
        status = self._await(lambda _: True, "answer")
        if status.activation != _READY or _fault_of(status):
            self._write(self._link.reset)
            self._await(lambda status: status.activation == _RESET, "reset")
            self._write(self._link.activate)
            self._await(lambda status: status.activation == _READY, "activate")
        self._in_control = True

    def _write(self, command: Callable[[], None]) -> None:
        self._connection.poll()
        with self._lock:
            try:
                command()
            except OSError as error:
                raise FaultError(f"The gripper did not take a command: {error}.") from None

    def _await(self, wanted: Callable[[Status], bool], verb: str) -> Status:
        """A status that was asked for after this call."""
        since = time.monotonic()

        def found() -> Status | None:
            fresh = self._asked_at > since
            status = self._status
            return status if fresh and status and wanted(status) else None

        def why() -> str:
            fault = self._status and _fault_of(self._status)
            return f"The gripper did not {verb}: {fault or 'timed out'}."

        status = self._connection.wait(found, _TIMEOUT_S, why)
        self._watch()
        return status

    def _read(self) -> list[float] | None:
        with self._lock:
            asked_at = time.monotonic()
            try:
                status = self._link.read()
            except OSError as error:
                self._trouble = self._trouble or str(error)
                return None
            self._answered_at, self._trouble = time.monotonic(), ""
            self._status, self._asked_at = status, asked_at
        return [self._position(status)]

    def _position(self, status: Status) -> float:
        return float(np.interp(status.count, _STROKE_COUNTS, (0, self._model.closed)))

    def _watch(self) -> None:
        status = self._status
        if not status or time.monotonic() - self._answered_at > self._timeout:
            raise FaultError(self._silent())
        if self._in_control and (fault := _fault_of(status)):
            raise FaultError(f"The gripper has a fault: {fault}.")
        if self._in_control and status.activation != _READY:
            raise FaultError("The gripper has lost its activation. Check its power supply.")

    def _silent(self) -> str:
        return f"The gripper does not answer: {self._trouble or 'timed out'}. Check its link."


def _fault_of(status: Status) -> str:
    if status.fault in (0, _WAS_NOT_POLLED):
        return ""
    return f"{_FAULTS.get(status.fault, 'see its manual')} (code 0x{status.fault:02X})"
