"""The arm's controller and the gripper, through the executor's own drivers. They are only read."""

import numpy as np

from grasp_bringup.doctor.findings import BrokenLinkError, Finding
from grasp_bringup.doctor.visit import Visit
from grasp_core.errors import FaultError
from grasp_execution.grippers import connect_gripper


def check_controller(visit: Visit) -> Finding:
    cell, arm = visit.cell, visit.cell.arm_model
    try:
        joints = visit.joints()
    except FaultError as error:
        raise BrokenLinkError(
            error,
            "Power the arm, clear its stops and start its driver. Then compare the cell's robot "
            "and arm_driver with that driver's names and address.",
        ) from None
    lower, upper = arm.limits
    if outside := np.flatnonzero(~((lower <= joints) & (joints <= upper))).tolist():
        raise BrokenLinkError(
            f"{arm.joint_names[outside[0]]} reads {joints[outside[0]]:.3f} rad, outside a "
            f"{arm.name}'s limits.",
            "Jog it inside them. The driver must report radians, of the cell's robot.",
        )
    tool = cell.base_from_tool(joints)[:3, 3]
    detail = f"The {arm.name}'s tool is at ({tool[0]:.3f}, {tool[1]:.3f}, {tool[2]:.3f}) m."
    if not cell.allowed.contains(tool):
        return Finding("warning", detail, "That is outside the allowed volume: jog it inside.")
    return Finding("sound", detail)


def check_gripper(visit: Visit) -> Finding:
    if visit.running("executor"):  # a second client on a serial line would garble the first's
        return Finding("skipped", "The running executor has the gripper.")
    try:
        opening = connect_gripper(visit.connection).opening()
        visit.connection.poll()
    except FaultError as error:
        raise BrokenLinkError(
            error,
            "Power the gripper and start its driver. Then compare the cell's gripper and "
            "gripper_driver with that driver's names and address.",
        ) from None
    model = visit.cell.gripper_model
    gap = (
        "" if model.cup or model.binary else f", and reports an opening of {1000 * opening:.0f} mm"
    )
    return Finding("sound", f"The {model.name}'s driver answers{gap}.")
