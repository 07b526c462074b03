"""MoveIt's parameters: made from the cell and its robot file, with the user's own laid on top."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from pydantic import Field, PositiveFloat
from scipy.spatial.transform import Rotation

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnknownNameError
from grasp_core.files import Model, config_dir, read_yaml, validate
from grasp_core.robot import FLANGE
from grasp_core.urdf import robot_description
from grasp_execution.planners.moveit.requests import TOOL_LINK

_LEVER_M = 0.3  # turns the joints' acceleration limit into one for the tool on a line
_TURN_RAD_S = 1.0

Parameters = dict[str, Any]


class OwnFile(Model):
    """The file that `moveit_config` names. It has no key through which to reach a controller."""

    group: str = "arm"
    robot_description: str = ""
    robot_description_semantic: str = ""
    robot_description_kinematics: Parameters = Field(default_factory=dict)
    robot_description_planning: Parameters = Field(default_factory=dict)
    ompl: Parameters = Field(default_factory=dict)
    pilz_industrial_motion_planner: Parameters = Field(default_factory=dict)


class _LineLimits(Model):
    """Pilz's `cartesian_limits`."""

    max_trans_vel: PositiveFloat
    max_trans_acc: PositiveFloat
    max_trans_dec: float
    max_rot_vel: PositiveFloat


@dataclass(frozen=True)
class Configuration:
    group: str
    parameters: Parameters
    line_speed: float  # m/s, of which a request for a straight move gives a fraction
    fixed_links: tuple[str, ...]  # no joint of the arm moves them
    flange_links: tuple[str, ...]  # all six do


def configure(cell: Cell) -> Configuration:
    source = cell.moveit_config or cell.robot
    own = validate(OwnFile, read_yaml(Path(source)), source) if cell.moveit_config else OwnFile()
    if own.robot_description and not own.robot_description_semantic:
        raise InputError(f"{source}: robot_description needs its robot_description_semantic.")
    try:
        urdf = fromstring(own.robot_description) if own.robot_description else _arm_urdf(cell)
        srdf = fromstring(own.robot_description_semantic or _srdf(cell, own.group))
    except ParseError as error:
        raise InputError(f"{source}: the URDF and SRDF must be XML text: {error}.") from None
    groups = [group.get("name", "") for group in srdf.findall("group")]
    if own.group not in groups:
        raise InputError(f"{source}: {UnknownNameError('group', own.group, groups)}")
    robot = cell.arm_model
    needed = {"link": [robot.base_frame, FLANGE], "joint": robot.joint_names}
    for tag, names in needed.items():
        if missing := set(names) - {element.get("name") for element in urdf.findall(tag)}:
            raise InputError(f"{source}: the URDF lacks the robot file's {tag} {min(missing)!r}.")

    _add_tool(urdf, cell)
    parameters = _merged(_defaults(cell, own.group), own.model_dump(exclude={"group"}))
    parameters["robot_description"] = tostring(urdf, encoding="unicode")
    parameters["robot_description_semantic"] = tostring(srdf, encoding="unicode")
    moved = _moved_links(urdf, robot.joint_names[0])
    fixed = {link.get("name", "") for link in urdf.findall("link")} - moved
    flange = _moved_links(urdf, robot.joint_names[-1])
    limits = parameters["robot_description_planning"]["cartesian_limits"]
    speed = validate(_LineLimits, limits, f"{source}: cartesian_limits").max_trans_vel
    return Configuration(own.group, parameters, speed, tuple(fixed), tuple(flange))


def _defaults(cell: Cell, group: str) -> Parameters:
    parameters, speed = read_yaml(config_dir() / "moveit/planning.yaml"), cell.speed
    for key in ("robot_description_kinematics", "ompl"):
        parameters[key][group] = parameters[key].pop("arm")
    limits = {"has_acceleration_limits": True, "max_acceleration": float(speed.acceleration)}
    parameters["robot_description_planning"] = {
        "joint_limits": {name: dict(limits) for name in cell.arm_model.joint_names},
        "cartesian_limits": {
            "max_trans_vel": float(speed.tool),
            "max_trans_acc": speed.acceleration * _LEVER_M,
            "max_trans_dec": -speed.acceleration * _LEVER_M,
            "max_rot_vel": _TURN_RAD_S,
        },
    }
    return parameters


def _merged(default: Any, own: Any) -> Any:
    if isinstance(default, dict) and isinstance(own, dict):
        return default | {key: _merged(default.get(key), value) for key, value in own.items()}
    # ROS refuses an integer for a parameter that is a float.
    return float(own) if isinstance(default, float) and type(own) is int else own


def _arm_urdf(cell: Cell) -> Element:
    """Without the gripper, which joins the scene at the opening that each move has."""
    urdf, arm = fromstring(robot_description(cell)), {link.name for link in cell.arm_model.links}
    for element in [*urdf.findall("link"), *urdf.findall("joint")]:
        if (_link_of(element, "child") or element.get("name")) not in arm:
            urdf.remove(element)
    return urdf


def _add_tool(urdf: Element, cell: Cell) -> None:
    tool = cell.flange_from_tool
    place = {"xyz": tool.position, "rpy": Rotation.from_matrix(tool.rotation).as_euler("xyz")}
    SubElement(urdf, "link", name=TOOL_LINK)
    joint = SubElement(urdf, "joint", name=f"{FLANGE}-{TOOL_LINK}", type="fixed")
    SubElement(joint, "parent", link=FLANGE)
    SubElement(joint, "child", link=TOOL_LINK)
    SubElement(joint, "origin", {key: " ".join(map(str, v.tolist())) for key, v in place.items()})


def _srdf(cell: Cell, group: str) -> str:
    robot = cell.arm_model
    srdf = Element("robot", name=robot.name)
    chain = {"base_link": robot.base_frame, "tip_link": FLANGE}
    SubElement(SubElement(srdf, "group", name=group), "chain", chain)
    neighbours = [(link.parent, link.name) for link in robot.links[1:]]
    for first, second in (*neighbours, *robot.touching):
        SubElement(srdf, "disable_collisions", link1=first, link2=second, reason="Adjacent")
    return tostring(srdf, encoding="unicode")


def _moved_links(urdf: Element, joint_name: str) -> set[str]:
    joints = urdf.findall("joint")
    moved = {_link_of(joint, "child") for joint in joints if joint.get("name") == joint_name}
    while more := {_link_of(j, "child") for j in joints if _link_of(j, "parent") in moved} - moved:
        moved |= more
    return moved


def _link_of(joint: Element, role: str) -> str:
    element = joint.find(role)
    return "" if element is None else element.get("link", "")
