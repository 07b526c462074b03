"""The worker as a child process.

MoveIt's `plan()` holds the GIL and its destructor crashes. In a process of its own it can delay
no stop, and is ended by a kill.
"""

import os
import re
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grasp_core.errors import FaultError, GraspError, UnreachableError
from grasp_core.files import one_line
from grasp_core.trajectory import Trajectory
from grasp_execution.planners.moveit.requests import Request

_POLL_S = 0.005
_ANSWER_S = 60.0
_SEGMENT_LOCK = re.compile(r"(/dev/shm/fastrtps_[0-9a-f]+)_el")


class WorkerProcess:
    def __init__(self, setup: tuple[Any, ...], poll: Callable[[], None]) -> None:
        self._setup, self._poll = setup, poll
        self._end: weakref.finalize | None = None

    def plan(self, request: Request) -> Trajectory:
        """Whatever cuts a plan short also ends the worker, and the next plan starts another."""
        try:
            if not (self._end and self._end.alive):
                self._start()
            return self._ask(request)
        except BaseException as error:
            if self._end and not isinstance(error, UnreachableError):
                self._end()
            raise

    def _start(self) -> None:
        folder = TemporaryDirectory(prefix="grasp_moveit_")
        self._log = Path(folder.name) / "output"
        self._pipe, theirs = Pipe()
        module = f"{__package__}.worker"
        # Nothing needs to hear from its nodes, least of all another machine.
        private = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
        with theirs, self._log.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno()), folder.name],
                env=os.environ | private | {"ROS_LOG_DIR": folder.name},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the executor to handle
            )
        self._end = weakref.finalize(self, _kill, process, folder)
        self._answer()  # a message that is sent before it reads could fill the pipe, and block
        self._ask(self._setup)

    def _ask(self, message: object) -> Any:
        try:
            self._pipe.send(message)
        except OSError:
            raise self._died() from None
        return self._answer()

    def _answer(self) -> Any:
        deadline = time.monotonic() + _ANSWER_S
        while not self._pipe.poll(_POLL_S):
            self._poll()
            if time.monotonic() > deadline:
                raise FaultError(f"MoveIt has not answered for {_ANSWER_S:g} s.")
        try:
            answer = self._pipe.recv()
        except (EOFError, OSError):
            raise self._died() from None
        if isinstance(answer, GraspError):
            raise answer
        return answer

    def _died(self) -> FaultError:
        lines = self._log.read_text(errors="replace").strip().splitlines()
        return FaultError(f"MoveIt's process died. Its last words: {one_line(*lines[-1:] or [''])}")


def _kill(process: subprocess.Popen[bytes], folder: TemporaryDirectory[str]) -> None:
    segments = _shared_memory(process.pid) if process.poll() is None else []
    process.kill()
    process.wait()
    folder.cleanup()
    for file in segments:
        file.unlink(missing_ok=True)


def _shared_memory(pid: int) -> list[Path]:
    """The half megabyte that Fast DDS would leave behind: each segment that the process locks."""
    files = []
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            if lock := _SEGMENT_LOCK.fullmatch(str(descriptor.readlink())):
                files += [Path(lock[0]), Path(lock[1])]
    return files
