"""The hand-eye node: publishes the calibration, and lifts grasps to the base frame."""

from collections import deque

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseArray
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from calibration.current import current_calibration
from calibration.markers import scene_markers
from grasp_core.errors import InputError
from grasp_core.grasp import lift
from grasp_ros import names
from grasp_ros.messages import (
    Detection3DArray,
    grasps_message,
    pose_message,
    seconds,
    status_message,
    to_grasps,
)
from grasp_ros.node import CellNode, run_node
from grasp_ros.tf import MissingTransformError, TFMessage, TransformBuffer, tf_message

_MAX_WAITING = 5


class HandEyeNode(CellNode):
    def __init__(self) -> None:
        super().__init__("hand_eye")
        self._transforms = TransformBuffer(self)
        self._published = False
        self._waiting: deque[Detection3DArray] = deque(maxlen=_MAX_WAITING)
        self._static = self.create_publisher(TFMessage, "tf_static", names.LATCHED)
        self._grasps = self.create_publisher(Detection3DArray, names.BASE_GRASPS, names.RELIABLE)
        self._poses = self.create_publisher(PoseArray, names.BASE_POSES, names.RELIABLE)
        self._markers = self.create_publisher(MarkerArray, names.MARKERS, names.RELIABLE)
        self._status = self.create_publisher(DiagnosticArray, names.DIAGNOSTICS, names.RELIABLE)
        self.create_subscription(
            Detection3DArray, names.CAMERA_GRASPS, lambda m: self._waiting.append(m), names.RELIABLE
        )

    def work(self) -> None:
        self._published = self._published or self._publish_calibration()
        # Grasps wait for the transform of their image's instant, unless later ones overtake them.
        for message in reversed(list(self._waiting)):
            try:
                self._lift(message)
            except MissingTransformError as error:
                if len(self._waiting) == _MAX_WAITING and message is self._waiting[0]:
                    self._complain(self._waiting.popleft().header, error)
                continue
            except InputError as error:
                self._complain(message.header, error)
            while self._waiting.popleft() is not message:
                pass
            return

    def _publish_calibration(self) -> bool:
        """The driver gives the optical frame a parent, so the calibration goes to its root."""
        camera = self.cell.camera
        try:
            camera_from_link = self._transforms.lookup(camera.optical_frame, camera.link_frame, 0)
        except MissingTransformError:
            return False
        parent_from_link = (
            current_calibration(self.cell, camera_from_link.inverse()) @ camera_from_link
        )
        edge = (self.cell.camera_parent, camera.link_frame, parent_from_link)
        self._static.publish(tf_message(self.now(), [edge]))
        return True

    def _lift(self, message: Detection3DArray) -> None:
        at = Header(stamp=message.header.stamp, frame_id=self.cell.arm_model.base_frame)
        camera = message.header.frame_id
        base_from_camera = self._transforms.lookup(at.frame_id, camera, seconds(at.stamp))
        grasps = [lift(grasp, base_from_camera) for grasp in to_grasps(message)]
        self._grasps.publish(grasps_message(grasps, at))
        self._poses.publish(PoseArray(header=at, poses=[pose_message(g.pose) for g in grasps]))
        if self._markers.get_subscription_count():
            self._markers.publish(scene_markers(grasps, self.cell, at))

    def _complain(self, at: Header, error: Exception) -> None:
        self._status.publish(status_message(at, "hand_eye", DiagnosticStatus.ERROR, str(error), {}))
        self.get_logger().warning(str(error), throttle_duration_sec=5)


def main() -> None:
    run_node(HandEyeNode)


if __name__ == "__main__":
    main()
