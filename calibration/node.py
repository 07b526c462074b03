"""The hand-eye node: publishes the calibration, serves a new one, and lifts grasps with it."""

from collections import deque
from contextlib import closing, suppress
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseArray
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from calibration.current import current_calibration
from calibration.live import LiveCalibration
from calibration.markers import scene_markers
from calibration.rig import TopicRig
from grasp_core.errors import InputError
from grasp_core.grasp import lift
from grasp_core.image_messages import seconds
from grasp_core.pose import Pose
from grasp_ros import names
from grasp_ros.messages import (
    Detection3DArray,
    grasps_message,
    pose_message,
    status_message,
    to_grasps,
)
from grasp_ros.node import CellNode, run_node
from grasp_ros.slow_services import SlowServices
from grasp_ros.tf import MissingTransformError, TFMessage, TransformBuffer, tf_message

_MAX_WAITING = 5
_SERVICES = ("calibrate", "check", "capture", "undo", "solve", "save")


class HandEyeNode(CellNode):
    """The parameter `out` is the samples' folder. With it, a bad calibration is no error."""

    def __init__(self) -> None:
        super().__init__("hand_eye")
        self._transforms = TransformBuffer(self)
        self.be_the_only_one()
        self._out = self.setting("out")
        self._parent_from_camera: Pose | None = None
        self._waiting: deque[Detection3DArray] = deque(maxlen=_MAX_WAITING)
        self._static = self.create_publisher(TFMessage, "tf_static", names.LATCHED)
        self._grasps = self.create_publisher(Detection3DArray, names.BASE_GRASPS, names.RELIABLE)
        self._poses = self.create_publisher(PoseArray, names.BASE_POSES, names.RELIABLE)
        self._markers = self.create_publisher(MarkerArray, names.MARKERS, names.RELIABLE)
        self._status = self.create_publisher(DiagnosticArray, names.DIAGNOSTICS, names.RELIABLE)
        self.create_subscription(
            Detection3DArray, names.CAMERA_GRASPS, lambda m: self._waiting.append(m), names.RELIABLE
        )

    def run(self) -> None:
        folder = Path(self._out or "runs/hand_eye")
        rig = TopicRig(self, self._transforms, self._lift_waiting)
        live = LiveCalibration(self.cell, rig, folder, self._current, self._adopt)
        services = {f"{names.HAND_EYE}/{name}": getattr(live, name) for name in _SERVICES}
        with closing(SlowServices(self, services)) as slow:
            while not self.interrupted:
                self.receive(0.1)
                self._lift_waiting()
                slow.serve()

    def _lift_waiting(self) -> None:
        with suppress(MissingTransformError):
            self._current()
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

    def _current(self) -> Pose:
        """The calibration in use. It is published as soon as the camera's own frames are known."""
        if self._parent_from_camera is None:
            try:
                self._adopt(current_calibration(self.cell, self._link_from_optical()))
            except InputError as error:
                if not self._out:
                    raise
                self.get_logger().warning(f"{error} Starting from the cell's rough pose.")
                self._adopt(self.cell.parent_from_camera)
        assert self._parent_from_camera
        return self._parent_from_camera

    def _adopt(self, parent_from_camera: Pose) -> None:
        """The driver gives the optical frame a parent, so the calibration goes to its root."""
        parent_from_link = parent_from_camera @ self._link_from_optical().inverse()
        edge = (self.cell.camera_parent, self.cell.camera.link_frame, parent_from_link)
        self._static.publish(tf_message(self.now(), [edge]))
        self._parent_from_camera = parent_from_camera

    def _link_from_optical(self) -> Pose:
        camera = self.cell.camera
        return self._transforms.lookup(camera.link_frame, camera.optical_frame, 0)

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
