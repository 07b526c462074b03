"""RGB-D frames from a camera driver's topics."""

from collections import deque
from dataclasses import dataclass

from rclpy.clock import Clock, ClockType
from sensor_msgs.msg import CameraInfo, Image

from grasp_core.errors import FaultError
from grasp_core.frame import Frame
from grasp_core.pose import Pose
from grasp_ros import names
from grasp_ros.messages import seconds, to_frame
from grasp_ros.node import CellNode
from grasp_ros.tf import TransformBuffer

_SEARCH_PERIOD_S = 0.1
_SAME_INSTANT_S = 0.01  # under half a frame at 30 Hz


@dataclass(frozen=True)
class ImagePair:
    color: Image
    depth: Image

    @property
    def stamp(self) -> float:
        return seconds(self.color.header.stamp)


class CameraFeed:
    """Pairs colour and depth by stamp, and keeps the latest `keep` pairs, oldest first."""

    def __init__(self, node: CellNode, transforms: TransformBuffer, keep: int) -> None:
        self.pairs: deque[ImagePair] = deque(maxlen=keep)
        self._colors: deque[Image] = deque(maxlen=5)
        self._depths: deque[Image] = deque(maxlen=5)
        self._info: CameraInfo | None = None
        self._transforms = transforms
        self._camera = camera = node.cell.camera
        self._base_frame = node.cell.arm_model.base_frame
        self._node = node
        self._unheard = {
            camera.color_topic: (Image, self._on_color),
            camera.depth_topic: (Image, self._on_depth),
            camera.info_topic: (CameraInfo, self._on_info),
        }
        self._search = node.create_timer(
            _SEARCH_PERIOD_S, self._subscribe, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def _subscribe(self) -> None:
        """Each topic is read as its driver offers it. A reliable reader would hear nothing from a
        best-effort driver, and a best-effort one loses most large images."""
        for topic, (kind, callback) in list(self._unheard.items()):
            name = self._node.resolve_topic_name(self._node.device(topic))
            if offers := self._node.get_publishers_info_by_topic(name):
                reliable = all(
                    offer.qos_profile.reliability == names.IMAGES.reliability for offer in offers
                )
                self._node.create_subscription(
                    kind, name, callback, names.IMAGES if reliable else names.SENSOR
                )
                del self._unheard[topic]
        if not self._unheard:
            self._search.cancel()

    def frame(self, pair: ImagePair) -> Frame:
        """Raises FaultError until the intrinsics, and the transform of that instant, have come."""
        if self._info is None:
            raise FaultError(f"There are no intrinsics on {self._camera.info_topic}.")
        return to_frame(pair.color, pair.depth, self._info, self.base_from_camera(pair))

    def base_from_camera(self, pair: ImagePair) -> Pose:
        return self._transforms.lookup(self._base_frame, pair.color.header.frame_id, pair.stamp)

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_color(self, color: Image) -> None:
        self._colors.append(color)
        self.pairs.extend(ImagePair(color, depth) for depth in _matching(color, self._depths))

    def _on_depth(self, depth: Image) -> None:
        self._depths.append(depth)
        self.pairs.extend(ImagePair(color, depth) for color in _matching(depth, self._colors))


def _matching(image: Image, others: deque[Image]) -> list[Image]:
    stamp = seconds(image.header.stamp)
    return [other for other in others if abs(seconds(other.header.stamp) - stamp) < _SAME_INSTANT_S]
