"""The cell file: everything that is particular to one installation. Poses are in the base frame."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from grasp_core.drivers import ArmDriver, GripperDriver
from grasp_core.errors import InputError
from grasp_core.factory_kinematics import with_factory_kinematics
from grasp_core.files import AnyCase, Model, config_dir, find_config, read_yaml, validate
from grasp_core.gripper import GripperModel, load_gripper
from grasp_core.height_map import MAX_HEIGHT_M
from grasp_core.pose import Array, Pose
from grasp_core.robot import FLANGE, Robot, load_robot
from grasp_core.shapes import Length, Placement, Point, Shape, Volume

MAX_OBJECTS = 30
BIN_WALL_M = 0.01


class CameraSettings(Model):
    """The defaults are realsense-ros's names and a D435's housing."""

    driver: Annotated[Literal["topics", "pyrealsense2"], AnyCase] = "topics"
    serial: str = ""  # for pyrealsense2: which camera, if there are several
    recording: str = ""  # for pyrealsense2: a file to play in place of a camera
    timeout: PositiveFloat = Field(default=0.4, le=5)  # s without a frame that stop a real arm
    color_topic: str = "camera/camera/color/image_raw"
    depth_topic: str = "camera/camera/aligned_depth_to_color/image_raw"
    info_topic: str = "camera/camera/color/camera_info"
    link_frame: str = "camera_link"
    optical_frame: str = "camera_color_optical_frame"
    housing: Shape = Shape(box=(0.09, 0.025, 0.025), xyz=(0.0325, 0, -0.0085))  # optical frame


class Mount(Model):
    camera: Placement  # the optical frame, in tool0 (wrist) or the base frame (fixed)
    views: tuple[Placement, ...] = Field(min_length=1)  # tool poses; a fruitless look moves on
    sees_from_drop: bool = False  # so the arm stays there for the next look
    board: Placement | None = None  # roughly: in the base frame (wrist) or tool0 (fixed)
    board_view: Placement | None = None  # a tool pose that shows the board to the camera


class Mounts(Model):
    wrist: Mount | None = None
    fixed: Mount | None = None


class Speed(Model):
    tool: PositiveFloat = Field(default=0.25, le=2)  # m/s
    approach: PositiveFloat = Field(default=0.05, le=1)  # m/s
    acceleration: PositiveFloat = Field(default=2.0, le=10)  # rad/s^2, of every joint


class Payload(Model):
    """Everything on the flange, without an object."""

    mass: PositiveFloat = Field(le=100)
    center: Point  # of mass, in tool0


class Held(Model):
    """Bounds on whatever the tool carries."""

    radius: Length = Field(default=0.1, ge=0.05, le=0.5)  # the room kept around the tool
    height: Length | None = None  # how far it hangs down; by default, it may reach the table


class Simulation(Model):
    pad_friction: tuple[PositiveFloat, PositiveFloat] = (0.5, 1.0)
    calibration_error: tuple[NonNegativeFloat, NonNegativeFloat] = (0.001, np.radians(0.1))
    depth_noise: float = Field(default=1, ge=0, le=20)  # times a D435's


class Cell(Model):
    simulated: bool = False
    robot: str
    kinematics: str | None = None  # a UR's factory calibration file
    arm_driver: ArmDriver = ArmDriver()
    gripper: str
    gripper_driver: GripperDriver = GripperDriver()
    remote_perception: bool = False  # another host runs all nodes but the executor
    publish_tf: bool = True  # false where a driver's robot_state_publisher does that
    detector: str = "clutternet"
    weights: str | None = None  # an ONNX file or a training run's folder, for that detector
    target: str | None = None  # the one class to pick
    planner: str = "auto"
    moveit_config: str | None = None
    mount: Annotated[Literal["wrist", "fixed"], AnyCase]
    mounts: Mounts
    camera: CameraSettings = CameraSettings()
    calibration: str | None = None  # the hand-eye file, which calibrating writes
    board: str = "charuco:7x5:0.035:0.025:DICT_4X4_50"
    tool_offset: Placement  # the gripper's base in tool0
    attachments: tuple[Shape, ...] = ()  # anything else on the flange, in tool0
    payload: Payload | None = None
    table: Volume
    workspace: Volume  # where objects are picked; its floor is the table top
    bin: Volume  # the inside of the drop bin
    obstacles: tuple[Shape, ...] = ()
    allowed: Volume  # the tool never leaves it
    drop: Placement  # the tool pose at release
    held: Held = Held()
    speed: Speed = Speed()
    stillness: float | None = Field(default=0.003, ge=0, le=0.03)  # an edge may move this far
    n: int = Field(default=8, ge=1, le=MAX_OBJECTS)
    scenes: int = Field(default=1, ge=1, le=100_000)
    seed: int = Field(default=0, ge=0, lt=2**63)
    objects: str = "household"
    layout: Annotated[Literal["pile", "packed", "scatter", "stacked"], AnyCase] = "pile"
    dry_run: bool = False  # plan one pick and show it, but never move
    confirm: bool = False  # wait for the operator before each pick
    real_time: bool = False  # whether the simulator keeps pace with the wall clock
    watch: bool = False  # show the simulation in a window
    video: str | None = None  # record it into this file
    simulation: Simulation = Simulation()
    _shipped: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if getattr(self.mounts, self.mount) is None:
            raise ValueError(f"mount is {self.mount}, but mounts has no {self.mount} section")
        if self.mounts.wrist and self.mounts.wrist.sees_from_drop:
            raise ValueError("sees_from_drop is for a fixed camera")
        drivers = (self.arm_driver, self.gripper_driver, self.camera.driver)
        if self.simulated and drivers != (ArmDriver(), GripperDriver(), "topics"):
            raise ValueError("a simulated cell cannot name a real device's driver")
        if not self.simulated and (self.watch or self.video):
            raise ValueError(
                "only a simulated cell can be watched or filmed; RViz shows a real one"
            )
        if not self.simulated and not self.payload:
            raise ValueError(
                "a real cell needs its payload: the mass and center of what is on the flange"
            )
        if abs(self.workspace.min[2] - self.table.max[2]) > 1e-6:
            raise ValueError("the workspace's floor must be the table's top")
        if (self.workspace.size > (2, 2, MAX_HEIGHT_M + 1e-9)).any():
            raise ValueError(f"the workspace may be 2 m long and wide, and {MAX_HEIGHT_M} m high")
        if not self.allowed.contains(np.array([p.xyz for p in (self.drop, *self.views)])).all():
            raise ValueError("the drop pose and every view must be inside the allowed volume")
        if not self.bin.contains(np.array([*self.drop.xyz[:2], self.bin.center[2]])):
            raise ValueError("the drop pose must be over the bin")
        return self

    def require_own_file(self) -> None:
        if self._shipped and not self.simulated:
            raise InputError(
                "A real arm moves only with a cell file of its own. Copy this one from "
                f"{config_dir() / 'cells'}, and measure your cell into it."
            )

    def require_live_camera(self) -> None:
        if self.camera.recording and not self.dry_run:
            raise InputError(
                "The arm never moves on a recording. Remove it, or make this a dry run."
            )

    def require_calibration(self) -> None:
        """A simulated cell comes calibrated, unless it names a file."""
        if self.calibration and not Path(self.calibration).is_file():
            raise InputError(f"There is no calibration at {self.calibration}. Calibrate first.")
        if not self.calibration and not self.simulated:
            raise InputError(
                "Picking needs a calibration. Name its file in the cell, and calibrate."
            )

    @cached_property
    def nominal_arm_model(self) -> Robot:
        return load_robot(self.robot)

    @cached_property
    def arm_model(self) -> Robot:
        if not self.kinematics:
            return self.nominal_arm_model
        return with_factory_kinematics(self.nominal_arm_model, Path(self.kinematics))

    @property
    def mounting(self) -> Mount:
        return getattr(self.mounts, self.mount)

    @cached_property
    def gripper_model(self) -> GripperModel:
        return load_gripper(self.gripper)

    @property
    def views(self) -> tuple[Placement, ...]:
        return self.mounting.views

    @property
    def camera_parent(self) -> str:
        """The frame that the camera is fixed to."""
        return FLANGE if self.mount == "wrist" else self.arm_model.base_frame

    @cached_property
    def parent_from_camera(self) -> Pose:
        return self.mounting.camera.pose

    @cached_property
    def flange_from_tool(self) -> Pose:
        return self.tool_offset.pose @ self.gripper_model.base_from_tool

    def base_from_tool(self, joints: Array) -> Array:
        """The tool's transforms (..., 4, 4), for joint angles (..., 6)."""
        return self.arm_model.base_from_links(joints)[FLANGE] @ self.flange_from_tool.as_matrix()

    @property
    def fixtures(self) -> list[Shape]:
        """The bin's floor and walls, and the obstacles."""
        low, high = np.array(self.bin.min) - BIN_WALL_M, np.array(self.bin.max) + BIN_WALL_M
        high[2] = self.bin.max[2]
        sides = [(low, np.where(axis, self.bin.min, high)) for axis in np.eye(3, dtype=bool)]
        sides += [(np.where(axis, self.bin.max, low), high) for axis in np.eye(3, dtype=bool)[:2]]
        return [*(Volume(min=tuple(a), max=tuple(b)).shape for a, b in sides), *self.obstacles]


def load_cell(name: str | Path | None = None, **overrides: Any) -> Cell:
    """A cell with the keys in `overrides` replaced; those that are None change nothing.

    Without a name it is the simulated cell laid out for the robot, or else the UR5's. Parcels
    and stacks get that robot's larger one.
    """
    overrides = {key: value for key, value in overrides.items() if value is not None}
    if name is None:
        robot = load_robot(overrides.get("robot", "ur5")).name
        name = f"sim_{robot}" if (config_dir() / f"cells/sim_{robot}.yaml").exists() else "sim_ur5"
        asked = {str(overrides.get(key)).strip().lower() for key in ("objects", "layout")}
        name += "_parcels" if asked & {"parcels", "stacked"} else ""
    path = find_config("cell", name)
    data = validate(Cell, read_yaml(path), path).model_dump()
    for key in ("robot", "gripper", "objects"):
        beside = path.parent / data[key]
        if beside.exists():
            data[key] = str(beside.resolve())
    for section, key in (
        (data, "calibration"),
        (data, "weights"),
        (data, "video"),
        (data, "kinematics"),
        (data, "moveit_config"),
        (data["camera"], "recording"),
    ):
        if section[key]:
            section[key] = str((path.parent / Path(section[key]).expanduser()).resolve())
    cell = validate(Cell, data | overrides, "Options")
    cell._shipped = path.resolve().parent == config_dir().resolve() / "cells"
    cell.flange_from_tool, cell.camera_parent, cell.arm_model  # noqa: B018 (bad files fail now)
    return cell
