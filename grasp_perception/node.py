"""The detector node: camera topics in, camera-frame grasps out."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from grasp_core.errors import FaultError, InputError
from grasp_core.frame import Frame
from grasp_perception.registry import detector_of
from grasp_ros import names
from grasp_ros.camera import CameraFeed, ImagePair
from grasp_ros.messages import (
    Detection3DArray,
    grasps_message,
    image_message,
    objects_message,
    status_message,
)
from grasp_ros.node import CellNode, run_node
from grasp_ros.tf import TransformBuffer

_PAIRS_KEPT = 8  # TF may lag the images by a few frames


class DetectorNode(CellNode):
    """Setting the parameter `detector` or `target` takes effect, or is refused with the reason."""

    def __init__(self) -> None:
        super().__init__("detector")
        self._choice = {"detector": self.cell.detector, "target": self.cell.target or ""}
        self._load({key: self.declare_parameter(key, it).value for key, it in self._choice.items()})
        self.add_on_set_parameters_callback(self._on_parameters)
        self._feed = CameraFeed(self, TransformBuffer(self), _PAIRS_KEPT)
        self._reported: ImagePair | None = None
        self._grasps = self.create_publisher(Detection3DArray, names.CAMERA_GRASPS, names.RELIABLE)
        self._objects = self.create_publisher(Detection3DArray, names.OBJECTS, names.RELIABLE)
        self._maps = self.create_publisher(Image, names.MAPS, names.IMAGES)
        self._status = self.create_publisher(DiagnosticArray, names.DIAGNOSTICS, names.RELIABLE)

    def work(self) -> None:
        """Detects in the newest frame whose transform has come, and drops those before it."""
        pairs = self._feed.pairs
        for pair in reversed(list(pairs)):
            try:
                self._detect(self._feed.frame(pair), pair.color.header)
            except FaultError as error:
                if pair is not pairs[-1]:  # the newest one's transform may just be on its way
                    self._complain(pairs[-1], error)
                continue
            except InputError as error:
                self._complain(pair, error)
            while pairs.popleft() is not pair:
                pass
            return

    def _detect(self, frame: Frame, at: Header) -> None:
        start = time.perf_counter()
        detection = self._detector.detect(frame)
        text = f"{len(detection.grasps)} grasps in {1000 * (time.perf_counter() - start):.0f} ms"
        level = DiagnosticStatus.OK if detection.grasps else DiagnosticStatus.WARN
        self._status.publish(status_message(at, "detector", level, text, detection.rejected))
        self._objects.publish(objects_message(detection.objects, at))
        self._grasps.publish(grasps_message(detection.grasps, at))
        if detection.draw_maps and self._maps.get_subscription_count():
            self._maps.publish(image_message(detection.draw_maps(), "rgb8", at))

    def _complain(self, pair: ImagePair, error: Exception) -> None:
        if pair is not self._reported:
            self._reported = pair
            level = DiagnosticStatus.ERROR
            self._status.publish(
                status_message(pair.color.header, "detector", level, str(error), {})
            )
            self.get_logger().warning(str(error), throttle_duration_sec=5)

    def _load(self, choice: dict[str, str]) -> None:
        """The cell's weights are for the cell's detector alone."""
        weights = self.cell.weights if choice["detector"] == self.cell.detector else None
        self._detector = detector_of(self.cell.model_copy(update={**choice, "weights": weights}))
        self._choice = choice

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {each.name: each.value for each in parameters if each.name in self._choice}
        try:
            if changes:
                self._load(self._choice | changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def main() -> None:
    run_node(DetectorNode)


if __name__ == "__main__":
    main()
