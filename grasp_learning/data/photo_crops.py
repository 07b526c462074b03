"""Random crops of a camera's own pictures, for the pose and parcel networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_learning.data.example import Example
from grasp_learning.data.feed import draw_one
from grasp_perception.learned.photo import NEUTRAL, Photo, moved
from grasp_perception.learned.snapshot import Channels
from grasp_perception.parcels import corners

_MIN_VISIBLE = 0.25  # of an object that is learnt from
_MIN_COMPLETE = 0.45  # of a face whose corners are
_MIN_IN_CROP = 0.4  # of a box
_ANYWHERE = 0.15  # of the crops, which seek no label
_LOG_SCALE = 0.25
_WITHOUT_DEPTH = 0.15
_BOX_ERROR = 0.045  # of its edges
_CORNER_ERRORS = (0.01, 0.08)  # of the face's edges; a crop draws its deviation between these


@dataclass(frozen=True)
class Keypoints:
    name: str
    labelled: Array  # (9, 2)
    alike: Array  # (n, 9, 2): of every pose that looks the same
    counted: bool


@dataclass(frozen=True)
class _Labelled:
    snapshot: Photo

    @property
    def nbytes(self) -> int:
        return self.snapshot.pixels.nbytes


@dataclass(frozen=True)
class PoseCrop(_Labelled):
    objects: Sequence[Keypoints]


@dataclass(frozen=True)
class ParcelCrop(_Labelled):
    boxes: Array  # (n, 4): left, top, right, bottom
    faces: Array  # (n, 4, 2)
    complete: Array
    counted: Array


@dataclass(frozen=True)
class FaceCrop(_Labelled):
    face: Array  # (4, 2), clockwise on screen


class PoseCrops:
    def load(self, example: Example) -> PoseCrop:
        (photo, matrix), camera, objects = example.photo(with_depth=False), example.camera, []
        assert camera
        for placed in example.poses or ():
            workpiece, pose = placed.workpiece, placed.label.pose
            points = [it.apply(workpiece.keypoints) for it in (pose, *workpiece.look_alikes(pose))]
            pixels = moved(camera.project(points), matrix).reshape(-1, 9, 2)
            counted = placed.label.visible >= _MIN_VISIBLE
            objects.append(Keypoints(workpiece.name, pixels[0], pixels[1:], counted))
        return PoseCrop(photo, objects)

    def crop(
        self, draw: Callable[[], PoseCrop], side: int, channels: Channels, rng: Generator
    ) -> PoseCrop:
        """Never mirrored, since a workpiece may have a handedness."""
        whole, turn = draw(), cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
        middles = [each.labelled[-1] for each in whole.objects if each.counted]
        matrix = _framing(whole.snapshot, middles, turn, side, rng)
        objects = [
            replace(each, labelled=moved(each.labelled, matrix), alike=moved(each.alike, matrix))
            for each in whole.objects
        ]
        return PoseCrop(retouch(whole.snapshot.cropped(matrix, side), channels, rng), objects)


class _Parcels:
    def load(self, example: Example) -> ParcelCrop:
        (photo, matrix), labels = example.photo(), example.parcels or ()
        boxes = moved(np.reshape([it.box for it in labels], (-1, 2, 2)), matrix).reshape(-1, 4)
        faces = moved(np.reshape([it.face for it in labels], (-1, 4, 2)), matrix)
        complete, visible = np.reshape([(it.complete, it.visible) for it in labels], (-1, 2)).T
        return ParcelCrop(photo, boxes, faces, complete, visible >= _MIN_VISIBLE)


class BoxCrops(_Parcels):
    def crop(
        self, draw: Callable[[], ParcelCrop], side: int, channels: Channels, rng: Generator
    ) -> ParcelCrop:
        """Turned by quarters only, so that the boxes stay tight."""
        whole = max(draw(), draw(), key=lambda each: each.counted.sum())  # more boxes teach more
        ends = whole.boxes.reshape(-1, 2, 2)
        turn = np.eye(2)[rng.permutation(2)] * rng.choice([-1, 1], 2)
        matrix = _framing(whole.snapshot, list(ends[whole.counted].mean(axis=1)), turn, side, rng)
        ends = np.sort(moved(ends, matrix), axis=1)
        cut = ends.clip(-0.5, side - 0.5)
        shown = np.ptp(cut, axis=1).prod(axis=1) / np.ptp(ends, axis=1).prod(axis=1)
        faces = moved(whole.faces, matrix)
        inside = np.ptp(faces.clip(0, side), axis=1) / np.ptp(faces, axis=1).clip(min=1)
        labels = cut.reshape(-1, 4), faces, whole.complete * inside.prod(axis=1)
        photo = retouch(whole.snapshot.cropped(matrix, side), channels, rng)
        counted = whole.counted & (shown >= _MIN_IN_CROP)
        return ParcelCrop(photo, *(each[shown > 0] for each in (*labels, counted)))


@dataclass(frozen=True)
class FaceCrops(_Parcels):
    """Around a roughly found box or, for the second stage, around roughly found corners."""

    second_stage: bool

    def crop(
        self, draw: Callable[[], ParcelCrop], side: int, channels: Channels, rng: Generator
    ) -> FaceCrop:
        def usable() -> list[tuple[ParcelCrop, int]]:
            whole = draw()
            return [(whole, i) for i, share in enumerate(whole.complete) if share >= _MIN_COMPLETE]

        whole, index = draw_one(usable, "a parcel whose face shows well enough", rng)
        face, box = whole.faces[index], whole.boxes[index]
        if self.second_stage:
            edges = np.array([face[1] - face[0], face[3] - face[0]])
            spread = np.exp(rng.uniform(*np.log(_CORNER_ERRORS)))
            rough = face + rng.normal(0, spread, (4, 2)) @ edges + rng.normal(0, 0.7, (4, 2))
        else:
            errors = rng.normal(0, _BOX_ERROR * rng.uniform(0.3, 1.5), (2, 2)) * (box[2:] - box[:2])
            rough = corners.box_corners(box + errors.ravel())
        order = (rng.integers(4) + np.arange(4) * (1 if rng.random() < 0.5 else -1)) % 4
        matrix = corners.crop_around(rough[order])
        face = moved(face[order], matrix)
        (a, b), (c, d) = face[2] - face[0], face[3] - face[1]
        photo = retouch(whole.snapshot.cropped(matrix, corners.SIDE_PX), channels, rng)
        return FaceCrop(photo, face if a * d > b * c else face[::-1])


def _framing(photo: Photo, middles: list[Array], turn: Array, side: int, rng: Generator) -> Array:
    """A (2, 3) map that mostly brings one of the `middles` near to the crop's."""
    focus = rng.uniform((0, 0), photo.shape[::-1])
    if middles and rng.random() > _ANYWHERE:
        focus = middles[rng.integers(len(middles))]
    linear = turn * np.exp(rng.uniform(-_LOG_SCALE, _LOG_SCALE))
    return np.column_stack([linear, side * rng.uniform(0.32, 0.68, 2) - linear @ focus])


def retouch(photo: Photo, channels: Channels, rng: Generator) -> Photo:
    """Exposure, white balance, saturation, blur and noise; and depth as soft as real stereo's."""
    saturation, gain, lift, relief, blur, noise, dull = rng.random(7).tolist()
    saturation, gain = 0.45 + 0.8 * saturation, 0.6 + 0.7 * gain
    mix = np.zeros((4, 5))
    mix[:3, :3] = gain * (saturation * np.eye(3) + (1 - saturation) / 3)
    mix[:3] *= rng.uniform(0.9, 1.1, (3, 1))
    mix[:3, 4] = 45 * lift - 15
    mix[3, 3] = 0 if dull < _WITHOUT_DEPTH and channels != "depth" else 0.6 + 0.6 * relief
    mix[3, 4] = NEUTRAL * (1 - mix[3, 3])
    pixels = cv2.transform(photo.pixels, mix)
    if blur < 0.25:
        pixels = cv2.GaussianBlur(pixels, (0, 0), 0.3 + 2 * blur)
    if channels != "rgb" and dull > 0.55:
        shift = np.column_stack([np.eye(2), rng.normal(0, 1, 2)])
        soft = cv2.GaussianBlur(pixels[..., 3], (0, 0), 5 * dull - 2.3)
        pixels[..., 3] = cv2.warpAffine(soft, shift, soft.shape, borderMode=cv2.BORDER_REPLICATE)
    if noise < 0.25:
        grain = np.asarray(rng.standard_normal(pixels.shape, dtype=np.float32))
        pixels = cv2.add(pixels, grain * (24 * noise), dtype=cv2.CV_8U)
    return Photo(pixels)
