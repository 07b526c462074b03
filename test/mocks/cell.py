"""The mock devices that a cell file names, in a process of their own.

They cannot share the test's process: ur_rtde holds the GIL while it waits for their answers.
"""

import multiprocessing
import os
import selectors
import signal
import time
import traceback
from operator import attrgetter

import rclpy
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.signals import SignalHandlerOptions

from grasp_core.cell import load_cell
from grasp_core.files import config_dir
from mocks.camera import Camera
from mocks.motoros2 import MotoRos2
from mocks.plant import Plant
from mocks.robotiq import ModbusRobotiq, UrCapRobotiq
from mocks.ros_drivers import GripperController, UrDriver
from mocks.ur_controller import CB3, UrController
from mocks.wiring import Wiring

_TICK_S = 0.008
_MAX_TICK_S = 0.1
_ANSWER_S = 180  # the first use builds the makers' interface packages
_ARMS = {"action": UrDriver, "motoros2": MotoRos2, "ur_rtde": UrController}
_GRIPPERS = {
    "action": GripperController,
    "parallel_action": GripperController,
    "modbus": ModbusRobotiq,
    "urcap": UrCapRobotiq,
}


class MockCell:
    """Calling it reads an attribute of the Devices, or calls a method: `mock("arm.abort")`."""

    def __init__(self):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def __call__(self, path, *arguments, **options):
        self._pipe.send((path, arguments, options))
        assert self._pipe.poll(_ANSWER_S), f"the mock cell does not answer {path}"
        failure, value = self._pipe.recv()
        assert not failure, failure
        return value

    def elapse(self, duration):
        """Waits by the simulated clock, which falls behind the wall's on a busy machine."""
        end = self("plant.clock") + duration
        while self("plant.clock") < end:
            time.sleep(0.01)

    def close(self):
        self._pipe.close()
        self._process.join(5)
        self._process.kill()


class Devices:
    def __init__(self):
        self.selector, self.spinner = selectors.DefaultSelector(), SingleThreadedExecutor()
        self.plant, self._devices, self._nodes = None, [], []

    def load(self, path, camera_rate=0, ur_version=CB3):
        """Begins afresh, with the cell's n cubes on the table."""
        self.unload()
        self.cell, self.ur_version = load_cell(path), ur_version
        self.plant = Plant(self.cell)
        self.wiring = self.gripper = Wiring(self.plant)
        self.arm = self._add(_ARMS[self.cell.arm_driver.type](self))
        if kind := _GRIPPERS.get(self.cell.gripper_driver.type):
            self.gripper = self._add(kind(self))
        if camera_rate:
            self.camera = self._add(Camera(self, camera_rate))

    def unload(self):
        for device in self._devices:
            device.close()
        for node in self._nodes:
            self.spinner.remove_node(node)
            node.destroy_node()
        self.plant, self._devices, self._nodes = None, [], []

    def add_node(self, name):
        node = rclpy.create_node(f"mock_{name}", start_parameter_services=False)
        self._nodes.append(node)
        self.spinner.add_node(node)
        return node

    def now(self):
        return time.time()

    def tick(self, duration):
        if self.plant:
            self._spin()
            self.plant.advance(duration)
            for device in self._devices:
                device.tick()

    def _add(self, device):
        self._devices.append(device)
        return device

    def _spin(self):
        while self.spinner.get_nodes():
            try:
                task, _, _ = self.spinner.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                return
            task()
            task.result()


def _serve(pipe):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(config_dir() / "dds/large_images.xml")
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    devices, ticked = Devices(), time.monotonic()
    devices.selector.register(pipe, selectors.EVENT_READ)
    while True:
        ready = devices.selector.select(max(0, ticked + _TICK_S - time.monotonic()))
        for key, _ in ready:
            if key.data:
                key.data()
        if (elapsed := time.monotonic() - ticked) >= _TICK_S:
            ticked += elapsed
            devices.tick(min(elapsed, _MAX_TICK_S))
        if pipe.poll():
            try:
                request = pipe.recv()
            except EOFError:
                devices.unload()
                return
            pipe.send(_answer(devices, *request))


def _answer(devices, path, arguments, options):
    try:
        found = attrgetter(path)(devices)
        return "", found(*arguments, **options) if callable(found) else found
    except Exception:
        return traceback.format_exc(), None
