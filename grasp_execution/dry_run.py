"""Planning a pick and showing it, without moving."""

from pathlib import Path

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from grasp_core.errors import UnreachableError
from grasp_core.height_map import map_workspace
from grasp_core.image_files import write_picture
from grasp_core.protocols import Sight
from grasp_execution.motion import Motion
from grasp_execution.pick import Pick, plan_first_reachable
from grasp_execution.trial import picture_of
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


def rehearse(motion: Motion, sight: Sight, display: PlanDisplay, folder: Path) -> str:
    """Looks from where the arm is, and says what it would do."""
    frame, detection = sight.look()
    heights = map_workspace(frame, motion.cell.workspace)
    motion.collisions.observe(heights)
    try:
        motion.require_usual_posture(motion.joints())
        plan = plan_first_reachable(detection.grasps, heights, motion)
    except UnreachableError as error:
        return f"There is no pick. {error} Rejected: {detection.reasons() or 'none'}."
    write_picture(folder / "dry_run.jpg", picture_of(plan, detection.grasps, frame, motion.cell))
    return display.show(plan)
