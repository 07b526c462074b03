"""A planned pick, for the operator."""

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from grasp_execution.pick import Pick
from grasp_ros import names
from grasp_ros.messages import header, named
from grasp_ros.node import CellNode


class PlanDisplay:
    """Shows the tool's planned path in RViz."""

    def __init__(self, node: CellNode) -> None:
        self._cell = node.cell
        self._markers = node.create_publisher(MarkerArray, names.PLAN, names.LATCHED)

    def show(self, plan: Pick) -> str:
        """Also returns the pick in words."""
        path = np.vstack([move.trajectory.positions for move in plan.moves])
        line = Marker(header=header(0, self._cell.arm_model.base_frame), type=Marker.LINE_STRIP)
        line.points = [Point(**named(xyz)) for xyz in self._cell.base_from_tool(path)[:, :3, 3]]
        line.scale.x, line.color = 0.004, ColorRGBA(r=0.1, g=0.6, b=1.0, a=1.0)
        self._markers.publish(MarkerArray(markers=[line]))
        x, y, z = plan.grasp.pose.position
        duration = sum(move.trajectory.duration for move in plan.moves)
        return (
            f"The next pick is at x {x:.3f}, y {y:.3f}, z {z:.3f} m, with score "
            f"{plan.grasp.score:.2f}, and moves for {duration:.1f} s."
        )
