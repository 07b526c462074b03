"""The workpieces that a network knows, in one picture."""

import cv2

from grasp_core.frame import Intrinsics
from grasp_core.pose import Array
from grasp_core.workpiece import ObjectPose
from grasp_perception.learned.photo import Photo, moved
from grasp_perception.learned.weights import Network
from grasp_perception.poses.beliefs import find_instances
from grasp_perception.poses.fitting import Keypoints

MIN_SCORE = 0.25

_MAX_INSTANCES = 40


def find_poses(
    network: Network, rgb: Array, camera: Intrinsics
) -> list[tuple[ObjectPose, Keypoints]]:
    """From colour alone, best first, each with the keypoints that refine it."""
    photo, matrix = Photo.take(rgb, None, camera)
    back, found = cv2.invertAffineTransform(matrix), []
    for instance in find_instances(network(photo), MIN_SCORE)[:_MAX_INSTANCES]:
        workpiece = network.design.workpieces[instance.kind]
        keypoints = Keypoints(
            workpiece, camera.rays(moved(instance.keypoints, back)), instance.trust
        )
        if instance.score >= MIN_SCORE and (pose := keypoints.solve()):
            found.append((ObjectPose(workpiece, pose, instance.score), keypoints))
    return found
