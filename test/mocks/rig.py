"""The stack's real nodes around a mock cell, and an operator to work them."""

import csv
import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from itertools import count

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from grasp_bringup.graph import Graph
from grasp_core.cell import load_cell
from grasp_ros import names

_DEADLINE_S = 90
_PR_SET_PDEATHSIG = 1


def until(condition, what, step=lambda: time.sleep(0.01)):
    deadline = time.monotonic() + _DEADLINE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        step()
    return value


class Rig:
    """The perception nodes stay up from one run to the next. Each run has a new executor."""

    def __init__(self, mock, path, camera_rate=4):
        self.mock, self._path, self._camera_rate = mock, path, camera_rate
        self._numbers, self._exit = count(), ExitStack()
        self.executor, self.prompt = None, ""

    def __enter__(self):
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        self._exit.callback(context.try_shutdown)
        self._node = rclpy.create_node("operator", context=context)
        self._exit.callback(self._node.destroy_node)
        self._spinner = SingleThreadedExecutor(context=context)
        self._spinner.add_node(self._node)
        self._node.create_subscription(String, names.PROMPT, self._on_prompt, names.LATCHED)
        services = (names.PROCEED, names.STOP, names.MARK_SUCCESS, names.MARK_FAILURE)
        self._clients = {name: self._node.create_client(Trigger, name) for name in services}
        self.nodes = {spec.name: self._start(spec) for spec in self._graph({}).perception()}
        return self

    def __exit__(self, *_):
        self._exit.close()

    def begin(self, **overrides):
        """A new scene, and an executor that runs a trial on it."""
        self.end()
        self.mock("load", self._path, self._camera_rate)
        self.log, self.prompt = self._path.parent / f"run_{next(self._numbers)}", ""
        self.log.mkdir()
        self.executor = self._start(self._graph(overrides).trial(self.log)[-1])

    def end(self):
        if self.executor:
            _kill(self.executor)
            until(lambda: not self._node.count_publishers(names.PROMPT), "it to go", self._spin)
        self.executor = None
        self.nodes["robot_state"].send_signal(signal.SIGCONT)

    def wait(self, condition, what):
        """Fails at once, and with its last words, if the executor ends first."""

        def step():
            assert self.executor.poll() is None, f"waiting for {what}: {self.output}"
            self._spin()

        return until(condition, what, step)

    def await_prompt(self):
        prompt, self.prompt = self.wait(lambda: self.prompt, "a prompt"), ""
        return prompt

    def proceed(self):
        """Answers the next prompt, and returns it."""
        prompt = self.await_prompt()
        self.send(names.PROCEED)
        return prompt

    def send(self, service):
        client = self._clients[service]
        self.wait(client.service_is_ready, service)
        return client.call_async(Trigger.Request())

    def call(self, service):
        answer = self.send(service)
        self.wait(answer.done, service)
        return answer.result()

    def finish(self):
        """The executor's exit code."""
        until(lambda: self.executor.poll() is not None, "the executor to end", self._spin)
        return self.executor.returncode

    @property
    def output(self):
        return (self._path.parent / "executor.txt").read_text()

    @property
    def summary(self):
        return json.loads((self.log / "summary.json").read_text())

    def table(self, name):
        with (self.log / f"{name}.csv").open() as file:
            return list(csv.DictReader(file))

    def _graph(self, overrides):
        return Graph(load_cell(self._path, **overrides), str(self._path), overrides)

    def _start(self, spec):
        arguments = ["--ros-args", "--disable-external-lib-logs", *spec.ros_arguments]
        prctl = ctypes.CDLL(None).prctl
        with (self._path.parent / f"{spec.name}.txt").open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", spec.module, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        self._exit.callback(_kill, process)
        return process

    def _spin(self):
        self._spinner.spin_once(0.01)

    def _on_prompt(self, message):
        self.prompt = message.data


def _kill(process):
    """Gently first: the others would wait for a killed node until its lease runs out."""
    if process.poll() is None:
        process.send_signal(signal.SIGCONT)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
