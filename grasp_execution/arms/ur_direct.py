"""A UR CB3 or e-Series arm through ur_rtde, with no ROS driver."""

import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import Pipe

from grasp_core.errors import FaultError, InputError
from grasp_core.trajectory import Trajectory
from grasp_execution.arms import ur_stream
from grasp_execution.arms.base import ReportingArm
from grasp_execution.arms.reporter import report_joints
from grasp_execution.arms.ur_link import open_link, require_link, require_ready
from grasp_execution.connection import START_UP_S, Connection

_REPORT_PERIOD_S = 0.01
_PULSES_PER_TIMEOUT = 6
_JOINTS = ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")


class UrDirectArm(ReportingArm):
    """After a fault it never moves again: a new run takes control anew."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        if self._names != [f"{joint}_joint" for joint in _JOINTS]:
            raise InputError(f"ur_rtde drives a UR, but the robot is {self._cell.arm_model.name}.")
        self._link = open_link(self._cell.arm_driver.host, "arm_driver.host")
        self._stamp = 0.0
        self._stream: subprocess.Popen[bytes] | None = None
        self._answered, self._fault = True, ""
        connection.cleanup.callback(self._link.disconnect)
        report_joints(connection, self._names, self._read, _REPORT_PERIOD_S)
        # First, so that a lost link is named before the silence that follows from it.
        connection.watchers.insert(0, self._watch)

    def _follow(self, trajectory: Trajectory, timeout: float) -> None:
        try:
            if not self._stream:
                self._take_control()
            self._start_of(trajectory)
            rows = (trajectory.times, trajectory.positions, trajectory.velocities)
            self._ask([values.tolist() for values in rows], timeout, pulse=True)
        except BaseException as error:
            self._fault = self._fault or str(error) or "Interrupted."
            self._end_stream()
            raise

    def _take_control(self) -> None:
        self._connection.poll()
        self._pipe, theirs = Pipe()
        with theirs:
            self._stream = subprocess.Popen(
                [sys.executable, "-P", "-m", ur_stream.__name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self._connection.cleanup.callback(self._end_stream)
        assert self._cell.payload
        self._ask(self._cell.arm_driver.model_dump() | self._cell.payload.model_dump(), START_UP_S)

    def _ask(self, request: object, timeout: float, pulse: bool = False) -> None:
        self._answered, due = False, 0.0

        def answered() -> bool:
            nonlocal due
            if pulse and time.monotonic() > due:
                due = time.monotonic() + self._cell.arm_driver.timeout / _PULSES_PER_TIMEOUT
                self._tell(None)
            return self._answered

        self._tell(request)
        self._connection.wait(answered, timeout, lambda: "The arm did not finish in time.")

    def _tell(self, message: object) -> None:
        with suppress(OSError):  # the watcher finds out why the stream has ended
            ur_stream.send(self._pipe, message)

    def _end_stream(self) -> None:
        if self._stream:
            self._pipe.close()
            with suppress(subprocess.TimeoutExpired):
                self._stream.wait(ur_stream.STOP_S)
            self._stream.kill()
            self._stream.wait()

    def _read(self) -> list[float] | None:
        previous, self._stamp = self._stamp, self._link.getTimestamp()
        return self._link.getActualQ() if self._stamp != previous else None

    def _watch(self) -> None:
        require_link(self._link)
        if self._stream and not self._fault:
            require_ready(self._link)
            try:
                if self._pipe.poll():
                    self._fault = ur_stream.receive(self._pipe)
                    self._answered = True
            except (EOFError, OSError):
                self._fault = "The link to the UR controller is lost, or ur_rtde has crashed."
        if self._fault:
            raise FaultError(self._fault)
