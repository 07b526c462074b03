"""The workpieces that a network knows, in one picture."""

import logging

import cv2

from grasp_core.frame import Intrinsics
from grasp_core.pose import Array
from grasp_core.workpiece import ObjectPose
from grasp_perception.learned.photo import Photo, moved
from grasp_perception.learned.weights import Network
from grasp_perception.poses.beliefs import find_instances
from grasp_perception.poses.close_up import look_closer
from grasp_perception.poses.fitting import Keypoints

_MIN_SCORE = 0.25
_MAX_INSTANCES = 40


class PoseFinder:
    def __init__(self, maps: Network, close: Network | None = None) -> None:
        """The close-up's network is left out unless it knows the same workpieces."""
        self._maps, self.workpieces = maps, maps.design.workpieces
        known = close.design.workpieces if close else ()
        self.close = close if all(any(map(it.same_as, known)) for it in self.workpieces) else None
        if close and not self.close:
            logging.getLogger(__name__).warning(
                "dope_close does not know these workpieces, so their poses are EPnP's, which are "
                "rougher. Train it on the same folders."
            )

    def find(self, rgb: Array, camera: Intrinsics) -> list[tuple[ObjectPose, Keypoints]]:
        """From colour alone, best first, each with the keypoints that refine it."""
        photo, matrix = Photo.take(rgb, None, camera)
        back = cv2.invertAffineTransform(matrix)
        instances = find_instances(self._maps(photo), _MIN_SCORE)[:_MAX_INSTANCES]
        rough = [
            Keypoints(self.workpieces[it.kind], camera.rays(moved(it.keypoints, back)), it.trust)
            for it in instances
        ]
        solved = (
            look_closer(self.close, rgb, camera, rough)
            if self.close
            else [(keypoints.solve(), keypoints) for keypoints in rough]
        )
        return [
            (ObjectPose(keypoints.workpiece, pose, instance.score), keypoints)
            for instance, (pose, keypoints) in zip(instances, solved, strict=True)
            if pose
        ]
