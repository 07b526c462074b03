"""Depth images of boxes on a table, ray-cast without the simulator, and simple simulated scenes."""

import numpy as np

from grasp_core import Frame, Intrinsics, Pose
from grasp_core.shapes import Shape
from grasp_sim.items import Item, Solid

CAMERA = Intrinsics(width=640, height=480, fx=615.0, fy=615.0, cx=319.5, cy=239.5)


def looking_at_origin(distance=0.6, tilt=0.0):
    """`base_from_camera`, `tilt` radians from straight above."""
    return Pose.from_rpy(rpy=(np.pi - tilt, 0, 0)).advanced(-distance)


def box(size, x=0.0, y=0.0, yaw=0.0):
    return Shape(box=size, xyz=(x, y, size[2] / 2), rpy=(0, 0, yaw))


def frame_of(boxes, base_from_camera=None, with_pose=True, camera=CAMERA):
    """The table is z = 0."""
    pose = base_from_camera or looking_at_origin()
    v, u = np.indices((camera.height, camera.width))
    rays = np.dstack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(u.shape)])
    depth = -pose.position[2] / (rays @ pose.rotation[2])
    for shape in boxes:
        local = shape.pose.inverse() @ pose
        with np.errstate(divide="ignore"):
            sides = [
                (s * shape.half_extents - local.position) / (rays @ local.rotation.T)
                for s in (-1, 1)
            ]
        enter, leave = np.min(sides, axis=0).max(axis=2), np.max(sides, axis=0).min(axis=2)
        depth = np.where(enter < leave, np.minimum(enter, depth), depth)
    rgb = np.full((*depth.shape, 3), 128, np.uint8)
    return Frame(rgb, depth, camera, pose if with_pose else None)


def block(mass=0.2, size=(0.04, 0.04, 0.04)):
    return Item("block", mass, solids=(Solid(box=size),))
