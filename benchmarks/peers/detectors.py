"""The peers as detectors, with this stack's fitting and filter, and without."""

from dataclasses import replace

import cv2
import numpy as np

from grasp_core.frame import Frame
from grasp_core.grasp import Detection, Grasp
from grasp_core.gripper import GripperModel
from grasp_core.height_map import map_workspace
from grasp_core.pose import Array, Pose
from grasp_core.rectangle import Rectangle
from grasp_core.shapes import Volume
from grasp_perception.finger_room import LOWEST_TIP_M, above_table
from grasp_perception.learned.fitting import Fitter
from grasp_perception.view import View
from peers import networks
from peers.rectangles import find_rectangles

_PIXEL_M = 0.001  # on the table; resizing the image to this stands in for moving the camera
_FINGER_DEPTH_M = 0.015
_MORE_OPENING_M = 0.02
_AROUND_PX = 7


class Peer:
    network: type[networks.GgCnnNet | networks.GrConvNetNet]

    def __init__(self, gripper: GripperModel, onnx: bool = False) -> None:
        self.gripper, self._fitter = gripper, Fitter(gripper)
        self._run = networks.runner(self.network, onnx, cv2.getNumThreads())

    def in_crop(self, rgb: Array, depth: Array, middle: Array) -> list[Rectangle]:
        """All that its users run for one frame."""
        color = rgb if self.network.planes > 1 else None
        return find_rectangles(self._run, self.network.side, color, depth, middle)

    def on_table(self, view: View) -> list[tuple[Rectangle, float]]:
        """In metres, each with the height of what it is on. The crop is around the objects."""
        frame, table_from_camera = view.frame, view.heights.table_from_camera
        scale = table_from_camera.position[2] / frame.intrinsics.fx / _PIXEL_M
        scale = max(scale, self.network.side / min(frame.depth.shape))
        size = np.ceil(scale * np.array(frame.depth.shape[::-1])).astype(int).tolist()
        rgb = cv2.resize(frame.rgb, size, interpolation=cv2.INTER_AREA)
        depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
        camera, pixels = frame.intrinsics.resized(*size), scale * view.pixels(view.targets)
        middle = pixels[np.linalg.norm(pixels - pixels.mean(axis=0), axis=1).argmin()]
        nearest = cv2.erode(np.where(depth > 0, depth, np.inf), np.ones((_AROUND_PX,) * 2))
        placed = []
        for found in self.in_crop(rgb, depth, middle):
            if np.isfinite(distance := nearest[int(found.y), int(found.x)]):
                corners = table_from_camera.apply(camera.rays(found.corners) * distance)
                flat = replace(Rectangle.from_corners(corners[:, :2]), score=min(found.score, 1))
                placed.append((flat, float(corners[:, 2].mean())))
        return placed

    def propose(self, view: View) -> Detection:
        return self._fitter.fit([flat for flat, _ in self.on_table(view)], view.heights)


class GgCnn(Peer):
    network = networks.GgCnnNet


class GrConvNet(Peer):
    network = networks.GrConvNetNet


class Unfiltered:
    """A peer as its users glue it to an arm: straight down, a fixed depth under the surface and
    clear of the table, a little wider than it asks for. Peaks on the bare table are dropped."""

    def __init__(self, peer: Peer, workspace: Volume) -> None:
        self._peer, self._workspace = peer, workspace

    def detect(self, frame: Frame, mask: Array | None = None) -> Detection:
        gripper, heights = self._peer.gripper, map_workspace(frame, self._workspace)
        view, grasps = View(frame, heights, heights.objects()), []
        for flat, top in self._peer.on_table(view) if view.targets.any() else ():
            line = np.linspace(*replace(flat, height=0).corners[:2], 9)
            if heights.sample(view.targets, line, False).any():
                opening = min(flat.width + _MORE_OPENING_M, gripper.max_opening)
                tip = max(top - _FINGER_DEPTH_M, LOWEST_TIP_M)
                middle = (
                    above_table(np.array(tip), np.array(opening), gripper) + gripper.face.length / 2
                )
                pose = Pose.from_rpy((flat.x, flat.y, middle), (np.pi, 0, flat.angle))
                grasps.append(
                    Grasp(heights.table_from_camera.inverse() @ pose, opening, flat.score)
                )
        return Detection(grasps, {} if grasps else {"no peak on an object": 1})
