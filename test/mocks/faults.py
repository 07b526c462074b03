"""The faults that the tests and the benchmark inject in mid-pick, each with what names it."""

import os
import signal
from collections.abc import Callable
from dataclasses import dataclass

from grasp_ros import names

# Each arm driver, with the gripper driver that it is tried with.
GRIPPERS = {"ur_rtde": "urcap", "motoros2": "modbus", "action": "action"}


@dataclass(frozen=True)
class Fault:
    inject: Callable
    cause: str  # a pattern for the reason in the log


def _tell(path):
    return lambda rig: rig.mock(path)


def _drop_and_restore(rig):
    if rig.mock("cell.arm_driver.type") == "ur_rtde":
        rig.mock("arm.drop_and_restore_link")
    else:
        rig.mock("arm.drop_link")
        rig.mock.elapse(0.1)
        rig.mock("arm.restore_link")


FAULTS = {
    "protective stop": Fault(_tell("arm.protective_stop"), "protective stop"),
    "link dropped": Fault(_tell("arm.drop_link"), "link to the (UR|arm)"),
    "link dropped, then restored": Fault(_drop_and_restore, "link to the (UR|arm)|aborted"),
    "stale joint states": Fault(_tell("arm.freeze_joints"), "joint states are stale"),
    "goal aborted": Fault(_tell("arm.abort"), "program was stopped|alarm|path tolerance"),
    "gripper fault": Fault(_tell("gripper.fail"), "overcurrent|gripper's joint state is stale"),
    "camera frozen": Fault(_tell("camera.freeze"), "camera's frames are stale"),
    "transform missing": Fault(
        lambda rig: rig.nodes["robot_state"].send_signal(signal.SIGSTOP), "transform is missing"
    ),
    # A terminal sends it to every process of the group.
    "Ctrl-C": Fault(lambda rig: os.killpg(rig.executor.pid, signal.SIGINT), "Interrupted"),
    "stop service": Fault(lambda rig: rig.send(names.STOP), "Stopped by the operator"),
}


def kill(rig):
    os.killpg(rig.executor.pid, signal.SIGKILL)


def await_lift(rig):
    rig.wait(lambda: rig.mock("plant.lifting"), "a cube to be lifted")
