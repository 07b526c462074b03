"""The surface of a gripper that leads when it approaches."""

from itertools import product

import numpy as np

from grasp_core.gripper import GripperModel
from grasp_core.pose import Array, Pose

SPACING_M = 0.004

_OPENING_STEP_M = 0.002


class Outline:
    """Points, at most SPACING_M apart, on every face that looks along the approach."""

    def __init__(self, gripper: GripperModel) -> None:
        self._gripper = gripper
        self._faces = [_box_faces(shape.half_extents) for _, shape in gripper.shapes_at(0)]
        self._known: dict[int, Array] = {}

    def lowest(self, opening: float, tool: Pose) -> float:
        """The least z of any of its points, with the tool at that pose."""
        return (
            float((self.at(opening) @ tool.rotation[2].astype(np.float32)).min()) + tool.position[2]
        )

    def at(self, opening: float) -> Array:
        """(n, 3) in the tool frame."""
        step = round(opening / _OPENING_STEP_M)
        if step not in self._known:
            poses = [pose for pose, _ in self._gripper.shapes_at(step * _OPENING_STEP_M)]
            leading = [
                pose.apply(points[normals @ pose.rotation[2] > 0.01])
                for pose, (points, normals) in zip(poses, self._faces, strict=True)
            ]
            self._known[step] = np.vstack(leading).astype(np.float32)
        return self._known[step]


def _box_faces(half: Array) -> tuple[Array, Array]:
    """Points on the faces of a shape's bounding box, and the outward normal at each."""
    points, normals = [], []
    for axis, sign in product(range(3), (-1, 1)):
        ticks = [np.linspace(-edge, edge, int(np.ceil(2 * edge / SPACING_M)) + 1) for edge in half]
        ticks[axis] = np.array([sign * half[axis]])
        points.append(np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 3))
        normals.append(np.tile(sign * np.eye(3)[axis], (len(points[-1]), 1)))
    return np.vstack(points), np.vstack(normals)
