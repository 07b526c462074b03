"""The seams between the parts. The pick and the trial know nothing else about their cell."""

from dataclasses import dataclass
from typing import Protocol

from grasp_core.frame import Frame
from grasp_core.grasp import Detection
from grasp_core.pose import Array, Pose
from grasp_core.trajectory import Trajectory


@dataclass(frozen=True)
class Hand:
    """What the gripper is doing during a motion, as far as collisions go."""

    opening: float
    carrying: bool = False  # an object of unknown shape hangs around the tool
    touching: bool = False  # the fingers are meant to be among the objects


@dataclass(frozen=True)
class Verdict:
    """What one attempt did, by the objects' names."""

    success: bool  # it released an object in the bin
    delivered: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()  # knocked or dropped out of the workspace
    aimed_at: str = ""  # what the fingers closed on, or nearest to


class Camera(Protocol):
    def capture(self) -> Frame:
        """A frame taken after this call, with `base_from_camera`."""


class Detector(Protocol):
    def detect(
        self, frame: Frame, mask: Array | None = None, point: tuple[float, float] | None = None
    ) -> Detection:
        """Grasps in the camera frame. With a mask (height, width), only where it is true, and
        with a pixel (u, v), only on the object that it shows."""


class Sight(Protocol):
    def look(self) -> tuple[Frame, Detection]:
        """A frame taken after this call, and its grasps in the base frame."""

    def glance(self) -> Frame:
        """The present frame, which is later than that of the last look."""


class Planner(Protocol):
    """Both methods start and end at rest, and raise UnreachableError. Goals are tool poses."""

    def free(self, start: Array, goal: Pose, hand: Hand) -> Trajectory:
        """Any collision-free way from the joint angles `start`."""

    def straight(self, start: Array, goal: Pose, hand: Hand, speed: float) -> Trajectory:
        """The tool moves on a line, at `speed` or less."""


class Arm(Protocol):
    def joints(self) -> Array:
        """The present angles, in the robot file's order."""

    def execute(self, trajectory: Trajectory) -> None:
        """Returns at the trajectory's end, or stops the arm and raises FaultError."""


class Gripper(Protocol):
    def opening(self) -> float:
        """The present gap between the pads."""

    def open(self, opening: float) -> None:
        """Lets go, and returns once the fingers are that far apart or have stalled."""

    def close(self) -> None:
        """Returns once the fingers have stopped or the vacuum is up. The grip then stays on."""

    def holding(self) -> bool:
        """After `close`: whether something is held now. True where there is no way to tell."""


class Referee(Protocol):
    def next_scene(self) -> None:
        """Returns once the next scene's objects lie on the table."""

    def verdict(self, released: bool) -> Verdict:
        """What has happened since the last verdict. `released` is the executor's own view."""
