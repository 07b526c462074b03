"""A cell's arm and gripper as URDF."""

from xml.etree.ElementTree import Element, SubElement, tostring

from grasp_core.cell import Cell
from grasp_core.links import Link
from grasp_core.robot import FLANGE, ArmJoint
from grasp_core.shapes import Placement, Shape


def mounted_links(cell: Cell) -> list[Link]:
    """The arm's links and then the gripper's, as one tree."""
    base, *fingers = cell.gripper_model.links
    offset = cell.tool_offset
    mounted = Link(
        name=base.name, parent=FLANGE, xyz=offset.xyz, rpy=offset.rpy, shapes=base.shapes
    )
    return [*cell.arm_model.links, mounted, *fingers]


def robot_description(cell: Cell) -> str:
    robot = Element("robot", name=cell.arm_model.name)
    SubElement(SubElement(robot, "material", name="grey"), "color", rgba="0.6 0.65 0.7 1")
    for link in mounted_links(cell):
        element = SubElement(robot, "link", name=link.name)
        for shape in link.shapes:
            _add_shape(element, shape)
        if link.parent:
            _add_joint(robot, link, cell)
    return tostring(robot, encoding="unicode")


def _add_joint(robot: Element, link: Link, cell: Cell) -> None:
    joint, gripper = link.joint, cell.gripper_model
    name, kind = (joint.name, joint.type) if joint else (f"{link.parent}-{link.name}", "fixed")
    element = SubElement(robot, "joint", name=name, type=kind)
    SubElement(element, "parent", link=link.parent)
    SubElement(element, "child", link=link.name)
    _add_origin(element, link)
    if joint is None:
        return
    SubElement(element, "axis", xyz=_numbers(*joint.axis))
    if isinstance(joint, ArmJoint):
        limits = (*joint.limits, joint.speed, joint.effort)
    else:
        gearing = gripper.max_opening / gripper.closed
        limits = (0, gripper.closed, gripper.speed / gearing, gripper.force * gearing)
        if name != gripper.joint_names[0]:
            SubElement(element, "mimic", joint=gripper.joint_names[0])
    keys = ("lower", "upper", "velocity", "effort")
    SubElement(element, "limit", dict(zip(keys, map(_numbers, limits), strict=True)))


def _add_shape(link: Element, shape: Shape) -> None:
    radius, _, half_length = shape.half_extents
    for role in ("visual", "collision"):
        element = SubElement(link, role)
        _add_origin(element, shape)
        geometry = SubElement(element, "geometry")
        if shape.box:
            SubElement(geometry, "box", size=_numbers(*shape.box))
        elif shape.sphere:
            SubElement(geometry, "sphere", radius=_numbers(radius))
        else:  # URDF has no capsule, so the cylinder around it stands in
            SubElement(
                geometry, "cylinder", radius=_numbers(radius), length=_numbers(2 * half_length)
            )
        if role == "visual":
            SubElement(element, "material", name="grey")


def _add_origin(element: Element, placement: Placement) -> None:
    SubElement(element, "origin", xyz=_numbers(*placement.xyz), rpy=_numbers(*placement.rpy))


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.12g}" for value in values)
