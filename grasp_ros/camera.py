"""RGB-D frames from a camera driver's topics."""

from collections import Counter, deque
from dataclasses import dataclass

from rclpy.clock import Clock, ClockType
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, Image

from grasp_core.errors import FaultError
from grasp_core.frame import Frame
from grasp_core.image_messages import SAME_INSTANT_S, seconds, to_frame
from grasp_core.pose import Pose
from grasp_ros import names
from grasp_ros.node import CellNode
from grasp_ros.tf import TransformBuffer

_SEARCH_PERIOD_S = 0.1
_UNPAIRED_KEPT = 10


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
        self.info: CameraInfo | None = None
        self.heard: Counter[str] = Counter()  # messages, by the cell's name for their topic
        self._colors: deque[Image] = deque(maxlen=_UNPAIRED_KEPT)
        self._depths: deque[Image] = deque(maxlen=_UNPAIRED_KEPT)
        self._subscriptions: dict[str, Subscription] = {}
        self._transforms = transforms
        self._camera = camera = node.cell.camera
        self._base_frame = node.cell.arm_model.base_frame
        self._node = node
        self._topics = {
            camera.color_topic: (Image, self._on_color),
            camera.depth_topic: (Image, self._on_depth),
            camera.info_topic: (CameraInfo, self._on_info),
        }
        node.create_timer(
            _SEARCH_PERIOD_S, self._subscribe, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def offered_qos(self, topic: str) -> QoSProfile | None:
        """How to read a topic, if it has a publisher. A reliable reader would hear nothing from a
        best-effort driver, and a best-effort one loses most large images."""
        name = self._node.resolve_topic_name(self._node.device(topic))
        offers = self._node.get_publishers_info_by_topic(name)
        if not offers:
            return None
        reliable = all(each.qos_profile.reliability == names.IMAGES.reliability for each in offers)
        return names.IMAGES if reliable else names.SENSOR

    def frame(self, pair: ImagePair) -> Frame:
        """Raises FaultError until the intrinsics, and the transform of that instant, have come."""
        if self.info is None:
            raise FaultError(f"There are no intrinsics on {self._camera.info_topic}.")
        return to_frame(pair.color, pair.depth, self.info, self.base_from_camera(pair))

    def base_from_camera(self, pair: ImagePair) -> Pose:
        return self._transforms.lookup(self._base_frame, pair.color.header.frame_id, pair.stamp)

    def _subscribe(self) -> None:
        """This goes on, since a driver may come back with another QoS."""
        for topic, (kind, callback) in self._topics.items():
            qos, present = self.offered_qos(topic), self._subscriptions.get(topic)
            if qos is None or (present and present.qos_profile.reliability == qos.reliability):
                continue
            if present:
                self._node.destroy_subscription(present)
            name = self._node.device(topic)
            self._subscriptions[topic] = self._node.create_subscription(kind, name, callback, qos)

    def _on_info(self, info: CameraInfo) -> None:
        self.heard[self._camera.info_topic] += 1
        self.info = info

    def _on_color(self, color: Image) -> None:
        self.heard[self._camera.color_topic] += 1
        if depth := _partner(color, self._colors, self._depths):
            self.pairs.append(ImagePair(color, depth))

    def _on_depth(self, depth: Image) -> None:
        self.heard[self._camera.depth_topic] += 1
        if color := _partner(depth, self._depths, self._colors):
            self.pairs.append(ImagePair(color, depth))


def _partner(image: Image, same: deque[Image], others: deque[Image]) -> Image | None:
    """Takes the image of that instant out of `others`, or else leaves this one waiting in `same`.

    Whatever waited before a pair is dropped, so that no older pair can follow it.
    """
    gaps = [abs(seconds(other.header.stamp) - seconds(image.header.stamp)) for other in others]
    if not gaps or min(gaps) >= SAME_INSTANT_S:
        same.append(image)
        return None
    same.clear()
    for _ in range(gaps.index(min(gaps))):
        others.popleft()
    return others.popleft()
