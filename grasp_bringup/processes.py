"""Running a graph's nodes as child processes, none of which outlives the run."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from grasp_bringup.graph import NodeSpec
from grasp_core.errors import GraspError, InputError

_STOP_S = 3.0
_PR_SET_PDEATHSIG = 1


class Processes:
    """Each node's output goes to `<name>.log` in `folder`."""

    def __init__(
        self, nodes: Sequence[NodeSpec], environment: dict[str, str], folder: Path
    ) -> None:
        self._nodes, self._folder = nodes, folder
        self._environment = os.environ | environment
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        self._folder.mkdir(exist_ok=True)
        prctl = ctypes.CDLL(None).prctl
        for node in self._nodes:
            with self._log(node.name).open("wb") as log:
                self._running[node.name] = subprocess.Popen(
                    [sys.executable, "-P", "-m", node.module, *node.command_line],
                    env=self._environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    # Ctrl-C reaches only this process, which stops the nodes in order.
                    start_new_session=True,
                    preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
                )
        return self

    def finished(self) -> bool:
        """Whether the last node has exited cleanly. Raises if any node has ended otherwise."""
        for name, process in self._running.items():
            code = process.poll()
            if code is not None and (code or name != self._nodes[-1].name):
                lines = self._log(name).read_text(errors="replace").splitlines()
                if code == InputError.exit_code and lines:
                    raise InputError(lines[-1])
                last_words = lines[-1] if lines and code > 0 else ""
                if "Traceback (most recent call last):" in lines:
                    last_words += f" (traceback in {self._log(name)})"
                raise GraspError(describe_end(name, code, last_words))
        return self._running[self._nodes[-1].name].returncode == 0

    def __exit__(self, *_: object) -> None:
        # The executor goes first, while the drivers can still hear it stop the arm.
        *others, last = self._running.values()
        for group in ([last], others):
            for process in group:
                process.terminate()
            for process in group:
                with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                    process.wait(_STOP_S)
                process.kill()
                process.wait()

    def _log(self, name: str) -> Path:
        return self._folder / f"{name}.log"


def describe_end(name: str, code: int, last_words: str = "") -> str:
    how = f"died of {signal.Signals(-code).name}" if code < 0 else f"stopped with exit code {code}"
    return f"The {name} node {how}. {last_words}".strip()
