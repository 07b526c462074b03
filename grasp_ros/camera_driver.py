"""The topics and frames that realsense-ros gives, for the nodes that take its place."""

import os

from sensor_msgs.msg import CameraInfo, Image

from grasp_core.cell import CameraSettings
from grasp_core.files import config_dir
from grasp_core.frame import BODY_FROM_OPTICAL, Intrinsics
from grasp_core.pose import Array, Pose
from grasp_ros import names
from grasp_ros.messages import header, image_message, info_message
from grasp_ros.node import CellNode


def allow_large_images() -> None:
    """Enlarges Fast DDS's shared memory for this process, if called before its first node."""
    profile = config_dir() / "dds/large_images.xml"
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))


def camera_frames(camera: CameraSettings, depth_from_color: Pose) -> list[tuple[str, str, Pose]]:
    """(parent, child, pose), from the pose between the optical frames. Depth sits at the link."""
    prefix = camera.link_frame.removesuffix("_link")
    depth, color = f"{prefix}_depth_frame", f"{prefix}_color_frame"
    link_from_color = BODY_FROM_OPTICAL @ depth_from_color @ BODY_FROM_OPTICAL.inverse()
    return [
        (camera.link_frame, depth, Pose.identity()),
        (depth, f"{prefix}_depth_optical_frame", BODY_FROM_OPTICAL),
        (camera.link_frame, color, link_from_color),
        (color, camera.optical_frame, BODY_FROM_OPTICAL),
    ]


class CameraPublisher:
    def __init__(self, node: CellNode) -> None:
        camera = node.cell.camera
        self._frame = camera.optical_frame
        self._color, self._depth = (
            node.create_publisher(Image, node.device(topic), names.IMAGES)
            for topic in (camera.color_topic, camera.depth_topic)
        )
        depth_info = f"{camera.depth_topic.rpartition('/')[0]}/camera_info"
        self._infos = [
            node.create_publisher(CameraInfo, node.device(topic), names.IMAGES)
            for topic in {camera.info_topic, depth_info}
        ]

    @property
    def watched(self) -> bool:
        return bool(self._color.get_subscription_count() or self._depth.get_subscription_count())

    def publish(
        self, color: Array, depth_mm: Array, lens: Intrinsics, stamp: float, encoding: str = "rgb8"
    ) -> None:
        at = header(stamp, self._frame)
        for publisher in self._infos:
            publisher.publish(info_message(lens, at))
        self._color.publish(image_message(color, encoding, at))
        self._depth.publish(image_message(depth_mm, "16UC1", at))
