"""What RViz shows: the best grasps as grippers, the workspace, the table and the fixtures."""

from collections.abc import Sequence

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from grasp_core.cell import Cell
from grasp_core.grasp import Grasp
from grasp_core.picture import SHOWN, score_color
from grasp_core.pose import Pose
from grasp_core.shapes import Shape
from grasp_ros.messages import named, pose_message

_TYPES = {"box": Marker.CUBE, "sphere": Marker.SPHERE}


def scene_markers(grasps: Sequence[Grasp], cell: Cell, at: Header) -> MarkerArray:
    """For base-frame grasps, best first. It replaces whatever was shown before."""
    markers = [Marker(header=at, action=Marker.DELETEALL)]

    def add(group: str, pose: Pose, shape: Shape, rgba: Sequence[float]) -> None:
        marker = Marker(header=at, ns=group, id=len(markers), pose=pose_message(pose))
        marker.type = _TYPES.get(shape.kind, Marker.CYLINDER)
        marker.scale = Vector3(**named(2 * shape.half_extents))
        marker.color = ColorRGBA(**dict(zip("rgba", map(float, rgba), strict=True)))
        markers.append(marker)

    add("workspace", cell.workspace.shape.pose, cell.workspace.shape, (0.2, 0.5, 1, 0.1))
    for shape in (cell.table.shape, *cell.fixtures):
        add("fixtures", shape.pose, shape, (0.6, 0.6, 0.6, 0.4))
    for rank, grasp in enumerate(grasps[:SHOWN], start=1):
        base_from_tool = cell.gripper_model.tool_pose(grasp)
        rgba = (*score_color(grasp.score), 0.9 if rank == 1 else 0.35)
        for pose, shape in cell.gripper_model.shapes_at(grasp.opening):
            add(f"grasp {rank}", base_from_tool @ pose, shape, rgba)
    return MarkerArray(markers=markers)
