"""The process that streams trajectories to a UR. `ur_direct` starts it, and talks on its input.

It is apart from the executor so that planning and images cannot make the stream stutter, and so
that it can be ended when ur_rtde waits, for minutes, on a controller that has gone.
"""

import errno
import json
import os
import resource
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection as Pipe
from typing import Any

import numpy as np

from grasp_core.errors import FaultError
from grasp_core.files import one_line
from grasp_core.trajectory import Trajectory
from grasp_execution.arms.ur_link import (
    LINK_LOST,
    PLAYING,
    RATE_HZ,
    open_link,
    require_link,
    require_ready,
)

STOP_S = 1

_PERIOD_S = 1 / RATE_HZ
_MAX_STEP_S = 2 * _PERIOD_S  # after a longer gap the motion is late, and never hurries
_NAP_S = 0.0005
_ARRIVED_RAD = 2e-4
_SETTLE_S = 1.0
_BRAKING_M_S2 = 10.0
_STANDARD_FILES = 3


def send(pipe: Pipe, message: Any) -> None:
    pipe.send_bytes(json.dumps(message).encode())


def receive(pipe: Pipe) -> Any:
    return json.loads(pipe.recv_bytes())


class Stream:
    """In come the settings, then trajectories, with nulls between them as the executor's pulse.
    Out goes "" for each that is done, or the reason for ending. Closing the pipe stops the arm."""

    def __init__(self, pipe: Pipe) -> None:
        self._pipe, self._settings = pipe, receive(pipe)
        self._link = open_link(self._settings["host"], "arm_driver.host")
        self._control: Any = None

    def serve(self) -> None:
        self._take_control()
        send(self._pipe, "")
        while True:
            require_link(self._control)
            self._control.kickWatchdog()
            if self._pipe.poll(_PERIOD_S) and (rows := receive(self._pipe)):
                self._follow(Trajectory(*map(np.array, rows)))
                send(self._pipe, "")

    def stop(self) -> None:
        if self._control and self._control.isConnected():
            self._control.servoStop(_BRAKING_M_S2)
            self._control.stopScript()

    def _take_control(self) -> None:
        from rtde_control import RTDEControlInterface

        require_ready(self._link)
        if self._link.getRuntimeState() == PLAYING:  # the library would end it unasked
            raise FaultError("Another program is playing on the UR. Stop it on the pendant.")
        control = self._control = RTDEControlInterface(self._settings["host"], RATE_HZ)
        # After a lost link the library reconnects, starts its script anew and sends the last
        # command again. It has no switch for that, so this process may open no more sockets.
        resource.setrlimit(resource.RLIMIT_NOFILE, (_STANDARD_FILES, _STANDARD_FILES))
        self._require(control.setPayload(self._settings["mass"], self._settings["center"]))
        self._require(control.setWatchdog(1 / self._settings["timeout"]))

    def _follow(self, trajectory: Trajectory) -> None:
        """Progress goes by the controller's clock and speed scaling, so it halts when they do."""
        link, settings, spline = self._link, self._settings, trajectory.spline
        tuning = (_PERIOD_S, settings["lookahead"], settings["gain"])
        progress, stamp, pulse = 0.0, link.getTimestamp(), time.monotonic()
        while not self._arrived(trajectory, progress):
            while self._pipe.poll():
                receive(self._pipe)
                pulse = time.monotonic()
            if time.monotonic() - pulse > settings["timeout"]:
                raise FaultError("The executor stalled while the arm was moving.")
            self._require(self._control.isConnected())
            if (now := link.getTimestamp()) == stamp:
                time.sleep(_NAP_S)
                continue
            scaling = min(link.getSpeedScaling() * link.getTargetSpeedFraction(), 1)
            progress, stamp = progress + min(now - stamp, _MAX_STEP_S) * scaling, now
            target = spline(min(progress, trajectory.duration)).tolist()
            self._require(self._control.servoJ(target, 0, 0, *tuning))
        self._require(self._control.servoStop(_BRAKING_M_S2))

    def _arrived(self, trajectory: Trajectory, progress: float) -> bool:
        """The arm trails its target, which therefore stays at the end for a while."""
        if progress < trajectory.duration:
            return False
        error = np.abs(self._link.getActualQ() - trajectory.end).max()
        return bool(error < _ARRIVED_RAD or progress > trajectory.duration + _SETTLE_S)

    def _require(self, obeyed: bool) -> None:
        """servoJ goes on saying yes through a protective stop, so the state is read each time."""
        require_ready(self._link)
        require_link(self._control)
        if not obeyed:
            raise FaultError("The UR's program was stopped, on the pendant or by its watchdog.")


def main() -> None:
    # A terminal's Ctrl-C reaches this process too, but the executor decides how to stop.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    pipe, stream = Pipe(0), None
    try:
        stream = Stream(pipe)
        stream.serve()
    except (EOFError, OSError):
        pass
    except FaultError as error:
        send(pipe, str(error))
    except Exception as error:
        reconnecting = os.strerror(errno.EMFILE) in str(error)
        send(pipe, LINK_LOST if reconnecting else f"ur_rtde failed: {one_line(error)}")
    finally:
        # Without a link, stopping would wait for minutes. The watchdog has acted by then.
        signal.alarm(STOP_S)
        with suppress(Exception):
            if stream:
                stream.stop()
        os._exit(0)  # the library's destructors only sleep


if __name__ == "__main__":
    main()
