"""What the planner asks of the worker process."""

from dataclasses import dataclass
from typing import NamedTuple

from grasp_core.errors import UnreachableError
from grasp_core.pose import Array, Pose

TOOL_LINK = "grasp_tool"


class SearchTimeError(UnreachableError):
    """OMPL used all of its time, so asking again is of no use."""


class Solid(NamedTuple):
    kind: str  # box, sphere or cylinder
    size: tuple[float, ...]  # as in shape_msgs/SolidPrimitive
    position: tuple[float, ...]
    quaternion: tuple[float, ...] = (0, 0, 0, 1)


@dataclass(frozen=True)
class Body:
    """Solids in the base frame, or in the tool frame if the tool carries them."""

    solids: tuple[Solid, ...]
    may_touch: tuple[str, ...] = ()  # links and other bodies
    carried: bool = False


@dataclass(frozen=True)
class Request:
    """A free move to the joint angles `goal`, or a straight one if that is a tool pose."""

    bodies: dict[str, Body]
    start: Array
    goal: Array | Pose
    room: Array  # (2, 6): the joints' bounds in a free move
    speed: float  # as a fraction of MoveIt's limits
    acceleration: float = 1.0  # likewise
