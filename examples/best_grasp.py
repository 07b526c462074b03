"""Draws the best grasp on the image that it was found in, using ROS's usual libraries only.

    ros2 launch grasp_bringup perception.launch.py
    python3 examples/best_grasp.py --ros-args -r __ns:=/sim -r /tf:=tf -r /tf_static:=tf_static

On a real cell, leave out the ROS arguments. It publishes `best_grasp/image`, and the grasp in the
camera's frame on `best_grasp/pose`.
"""

from contextlib import suppress

import cv2
import numpy as np
import rclpy
from cv_bridge import CvBridge
from geometry_msgs.msg import Point, PoseStamped, Quaternion, Vector3
from message_filters import Subscriber, TimeSynchronizer
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image
from tf2_ros import Buffer, TransformException, TransformListener
from tf_transformations import quaternion_from_matrix, quaternion_matrix, translation_matrix
from vision_msgs.msg import Detection3DArray

FRAMES_KEPT = 60  # grasps come some frames after their image, and carry its stamp
GREEN = (0, 255, 0)


class BestGrasp(Node):
    def __init__(self) -> None:
        super().__init__("best_grasp")
        self._bridge = CvBridge()
        self._transforms = Buffer()
        self._listener = TransformListener(self._transforms, self)
        self._pose = self.create_publisher(PoseStamped, "~/pose", 10)
        self._image = self.create_publisher(Image, "~/image", 2)
        inputs = [
            Subscriber(self, Image, "camera/camera/color/image_raw"),
            Subscriber(self, CameraInfo, "camera/camera/color/camera_info"),
            Subscriber(self, Detection3DArray, "hand_eye/grasps"),
        ]
        self._synchronizer = TimeSynchronizer(inputs, FRAMES_KEPT)
        self._synchronizer.registerCallback(self._on_grasps)

    def _on_grasps(self, image: Image, info: CameraInfo, grasps: Detection3DArray) -> None:
        if not grasps.detections:
            return
        try:
            # A wrist camera moves, so only the transform of the image's own instant is right.
            edge = self._transforms.lookup_transform(
                image.header.frame_id, grasps.header.frame_id, Time.from_msg(image.header.stamp)
            ).transform
        except TransformException as error:
            self.get_logger().warning(str(error), throttle_duration_sec=5)
            return
        best = grasps.detections[0].bbox
        camera_from_base = matrix(edge.translation, edge.rotation)
        camera_from_grasp = camera_from_base @ matrix(best.center.position, best.center.orientation)

        stamped = PoseStamped(header=image.header)
        position, turn = stamped.pose.position, stamped.pose.orientation
        position.x, position.y, position.z = camera_from_grasp[:3, 3].tolist()
        turn.x, turn.y, turn.z, turn.w = map(float, quaternion_from_matrix(camera_from_grasp))
        self._pose.publish(stamped)

        # The pads lie on the grasp's x axis, and the box's x is the gap between them.
        pads = [(camera_from_grasp @ (side * best.size.x / 2, 0, 0, 1))[:3] for side in (-1, 1)]
        projected = np.array(pads) @ np.reshape(info.k, (3, 3)).T
        pixels = np.rint(projected[:, :2] / projected[:, 2:]).astype(int).tolist()
        picture = self._bridge.imgmsg_to_cv2(image, "bgr8").copy()
        cv2.line(picture, pixels[0], pixels[1], GREEN, thickness=3)
        self._image.publish(self._bridge.cv2_to_imgmsg(picture, "bgr8", image.header))


def matrix(position: Point | Vector3, turn: Quaternion) -> np.ndarray:
    shift = translation_matrix((position.x, position.y, position.z))
    return shift @ quaternion_matrix((turn.x, turn.y, turn.z, turn.w))


def main() -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(BestGrasp())
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
