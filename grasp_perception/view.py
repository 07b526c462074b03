"""What every detector, and the filter, is given."""

from dataclasses import dataclass
from typing import Protocol

from grasp_core.frame import Frame
from grasp_core.grasp import Detection
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    heights: HeightMap
    targets: Array  # bool, on the height map: the cells that hold something to pick


class Proposer(Protocol):
    """A detector before the filter. Its class is called with the cell's GripperModel."""

    def propose(self, view: View) -> Detection:
        """Grasps in the camera frame, in any order, and counts of what it discarded itself."""
