"""Publishes a RealSense's frames and static transforms under realsense-ros's names."""

import time
from contextlib import closing

import pyrealsense2 as rs

from grasp_perception.realsense.device import RealSense
from grasp_ros import names
from grasp_ros.camera_driver import CameraPublisher, camera_frames
from grasp_ros.node import CellNode
from grasp_ros.tf import TFMessage, tf_message

_POLL_S = 0.01


class CameraNode(CellNode):
    def __init__(self) -> None:
        super().__init__("camera")

    def run(self) -> None:
        with closing(RealSense(self.cell.camera, rs.context())) as camera:
            frames = camera_frames(self.cell.camera, camera.depth_from_color)
            static = self.create_publisher(TFMessage, "tf_static", names.LATCHED)
            static.publish(tf_message(self.now(), frames))
            images = CameraPublisher(self)
            while not self.interrupted:
                self.receive(_POLL_S)
                if capture := camera.poll():
                    stamp = self.now() - (time.time() - capture.exposed)
                    images.publish(
                        capture.color, capture.depth_mm, camera.intrinsics, stamp, camera.encoding
                    )
