"""realsense-ros's topics, with the simulator's images."""

import time

from sensor_msgs.msg import CameraInfo, Image

from grasp_ros import names
from grasp_ros.messages import header, image_message, info_message
from grasp_ros.tf import TFMessage, tf_message
from grasp_sim.d435 import INTRINSICS, LINK_FROM_OPTICAL


class Camera:
    def __init__(self, mock, rate):
        self._mock, self._settings = mock, mock.cell.camera
        node, settings = mock.add_node("camera"), self._settings
        self._period, self._due = 1 / rate, 0.0
        self._color = node.create_publisher(Image, settings.color_topic, names.IMAGES)
        self._depth = node.create_publisher(Image, settings.depth_topic, names.IMAGES)
        self._info = node.create_publisher(CameraInfo, settings.info_topic, names.IMAGES)
        static = node.create_publisher(TFMessage, "tf_static", names.LATCHED)
        edge = (settings.link_frame, settings.optical_frame, LINK_FROM_OPTICAL)
        static.publish(tf_message(0, [edge]))
        mock.plant.world.prepare_camera()

    def tick(self):
        if time.monotonic() >= self._due:
            at = header(self._mock.now(), self._settings.optical_frame)
            rgb, depth = self._mock.plant.world.capture()
            self._info.publish(info_message(INTRINSICS, at))
            self._color.publish(image_message(rgb, "rgb8", at))
            self._depth.publish(image_message(depth, "16UC1", at))
            self._due = time.monotonic() + self._period

    def freeze(self):
        self._due = float("inf")

    def close(self):
        self._mock.plant.world.close()
