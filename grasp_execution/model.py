"""A MuJoCo description of what the cell file says: arm, gripper, camera, table and fixtures."""

from collections.abc import Sequence
from enum import IntFlag
from typing import Any

import mujoco
import numpy as np

from grasp_core.cell import Cell
from grasp_core.links import Link
from grasp_core.pose import Pose
from grasp_core.robot import FLANGE
from grasp_core.shapes import Shape


class Part(IntFlag):
    """What a shape belongs to. Each shape also lists the parts that it can run into."""

    NOTHING = 0
    ARM = 1
    PALM = 2  # and a camera on the wrist
    FINGER = 4
    OBJECT = 8
    MOVING = ARM | PALM | FINGER | OBJECT


def placed(pose: Pose) -> dict[str, Any]:
    """A pose as MuJoCo's `pos` and `quat`, whose order is w, x, y, z."""
    return {"pos": pose.position, "quat": np.roll(pose.quaternion, 1)}


def add_shape(body: mujoco.MjsBody, shape: Shape, part: Part, hits: Part, **options: Any) -> Any:
    radius, length = shape.radius_and_length
    return body.add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}"),
        size=shape.half_extents if shape.box else [radius, length / 2, 0],
        contype=part,
        conaffinity=hits,
        **placed(shape.pose),
        **options,
    )


def cell_spec(cell: Cell, parent_from_camera: Pose, margin: float = 0.0) -> mujoco.MjSpec:
    """Bodies and joints keep their files' names; `camera` is the optical frame and `tool` the
    tool frame. Anything within `margin` of a fixture counts as touching it."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    robot, gripper = cell.arm_model, cell.gripper_model

    _add_links(spec, spec.worldbody, robot.links)
    for link in robot.links:
        for shape in link.shapes:
            add_shape(spec.body(link.name), shape, Part.ARM, Part.MOVING & ~Part.OBJECT)
    neighbours = [(link.parent, link.name) for link in robot.links[1:]]
    for first, second in (*neighbours, *robot.touching):
        spec.add_exclude(bodyname1=first, bodyname2=second)

    flange = spec.body(FLANGE)
    flange.add_body(name="tool", **placed(cell.flange_from_tool))
    _add_links(spec, flange.add_body(**placed(cell.tool_offset.pose)), gripper.links)
    for part_link in gripper.links:
        for shape in part_link.shapes:
            part = Part.FINGER if part_link.parent else Part.PALM
            add_shape(spec.body(part_link.name), shape, part, Part.NOTHING)

    for shape in cell.attachments:
        add_shape(flange, shape, Part.PALM, Part.NOTHING)

    camera = spec.body(cell.camera_parent).add_body(name="camera", **placed(parent_from_camera))
    if cell.mount == "wrist":
        add_shape(camera, cell.camera.housing, Part.PALM, Part.NOTHING)
    else:
        add_shape(camera, cell.camera.housing, Part.NOTHING, Part.MOVING, margin=margin)

    add_shape(spec.worldbody, cell.table.shape, Part.NOTHING, Part.MOVING, name="table")
    for shape in cell.fixtures:
        add_shape(spec.worldbody, shape, Part.NOTHING, Part.MOVING, margin=margin)
    return spec


def joint_addresses(model: mujoco.MjModel, names: Sequence[str]) -> list[int]:
    """Where the joints are in `qpos`, and also in `qvel`, as no free body comes before them."""
    return [int(model.joint(name).qposadr[0]) for name in names]


def _add_links(spec: mujoco.MjSpec, root: mujoco.MjsBody, links: Sequence[Link]) -> None:
    kinds = {"revolute": mujoco.mjtJoint.mjJNT_HINGE, "prismatic": mujoco.mjtJoint.mjJNT_SLIDE}
    for link in links:
        parent = spec.body(link.parent) if link.parent else root
        body = parent.add_body(name=link.name, **placed(link.pose))
        if link.joint:
            body.add_joint(name=link.joint.name, type=kinds[link.joint.type], axis=link.joint.axis)
