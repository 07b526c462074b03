"""Close-ups of single workpieces, framed as roughly as the belief maps would frame them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.frame import Intrinsics
from grasp_core.pose import Array, Pose
from grasp_core.workpiece import Workpiece
from grasp_learning.data.example import Example
from grasp_learning.data.feed import draw_one
from grasp_learning.data.photo_crops import retouch
from grasp_perception.learned.photo import Photo
from grasp_perception.learned.snapshot import Channels
from grasp_perception.poses.close_up import Window, cut_out

_MIN_VISIBLE = 0.4
_MARGIN = 1.3  # what is kept of the image, against the true close-up
_ERRORS = (0.015, 0.16)  # of a keypoint, against its cuboid; a crop draws its deviation between
_END_FOR_END = 0.08  # of the crops


@dataclass(frozen=True)
class Patch:
    """The part of an image that is around one workpiece."""

    rgb: Array
    corner: Array  # its first pixel in the image
    camera: Intrinsics
    workpiece: Workpiece
    look_alikes: Sequence[Pose]


@dataclass(frozen=True)
class Patches:
    patches: Sequence[Patch]

    @property
    def nbytes(self) -> int:
        return sum(patch.rgb.nbytes for patch in self.patches)


@dataclass(frozen=True)
class CloseUp:
    snapshot: Photo
    workpiece: Workpiece
    numbers: Array  # a row for each of the poses that look the same


class CloseUps:
    def load(self, example: Example) -> Patches:
        rgb, camera, patches = example.images(with_depth=False)[0], example.camera, []
        assert camera
        for placed in (it for it in example.poses or () if it.label.visible >= _MIN_VISIBLE):
            workpiece, alike = placed.workpiece, placed.workpiece.look_alikes(placed.label.pose)
            window = Window.around(workpiece, _rays(workpiece, alike[0]))
            outline = Window(window.rotation, window.focal / _MARGIN).outline(camera)
            left, top, width, height = cv2.boundingRect(outline.clip(min=0).astype(np.float32))
            if (part := rgb[top : top + height, left : left + width]).size:
                patches.append(Patch(part.copy(), np.array([left, top]), camera, workpiece, alike))
        return Patches(patches)

    def crop(
        self, draw: Callable[[], Patches], side: int, channels: Channels, rng: Generator
    ) -> CloseUp:
        patch = draw_one(lambda: draw().patches, "a workpiece that shows well enough", rng)
        workpiece, alike = patch.workpiece, patch.look_alikes
        rays = _rays(workpiece, alike[int(rng.integers(len(alike)))])
        spread = np.exp(rng.uniform(*np.log(_ERRORS)))
        offsets = rays[:, :2] - rays[-1, :2]
        # It may be stretched and turned as a whole, and its centre is unsure along its length.
        errors = spread * np.vstack([rng.normal(size=9), rng.normal(size=9)]).T * offsets.std() / 3
        errors += (
            offsets @ rng.normal(0, spread * 0.6, (2, 2))
            + spread * rng.normal(size=9) @ offsets / 4
        )
        rays[:, :2] += errors
        window = Window.around(workpiece, rays)
        if rng.random() < _END_FOR_END:
            window = Window(window.rotation * (-1, -1, 1), window.focal)
        photo = cut_out(patch.rgb, window.outline(patch.camera) - patch.corner)
        numbers = np.array([window.numbers(workpiece, pose) for pose in alike])
        return CloseUp(retouch(photo, "rgb", rng), workpiece, numbers)


def _rays(workpiece: Workpiece, pose: Pose) -> Array:
    points = pose.apply(workpiece.keypoints)
    return points / points[:, 2:]
