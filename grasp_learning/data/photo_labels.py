"""The labels of a camera's own picture: workpieces' poses, or parcels' boxes and faces."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from grasp_core.files import Model, read_json, validate
from grasp_core.frame import Intrinsics
from grasp_core.pose import Pose
from grasp_core.shapes import Point
from grasp_core.workpiece import Workpiece
from grasp_learning.data.label_files import MAX_LABEL_BYTES

SUFFIX = ".labels.json"
WORKPIECES = "workpieces.json"
FORMAT = 1
# Finding an object that shows less than this counts for nothing.
MIN_VISIBLE_WORKPIECE = 0.5
MIN_VISIBLE_PARCEL = 0.25

_MAX_WORKPIECE_BYTES = 50_000_000

Pixel = tuple[float, float]
Share = Annotated[float, Field(ge=0, le=1)]


class PoseLabel(Model):
    """The workpiece's frame in the optical frame."""

    name: str
    position: Point
    quaternion: tuple[float, float, float, float]
    visible: Share = 1
    keypoints: tuple[Pixel, ...] = ()  # for other programs; training works them out from the pose

    @model_validator(mode="after")
    def _in_front(self) -> Self:
        if self.pose.position[2] <= 0:
            raise ValueError("a position is in the optical frame, where z is ahead and positive")
        return self

    @property
    def pose(self) -> Pose:
        return Pose.from_quaternion(self.position, self.quaternion)


class ParcelLabel(Model):
    box: tuple[float, float, float, float]  # left, top, right, bottom of what shows
    face: tuple[Pixel, Pixel, Pixel, Pixel]  # the upper face's corners in order, hidden ones too
    normal: Point | None = None  # out of that face, in the optical frame
    visible: Share = 1  # of the parcel
    complete: Share = 1  # of the face

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        left, top, right, bottom = self.box
        if right <= left or bottom <= top:
            raise ValueError("a box is left, top, right and bottom, and this one has no area")
        if self.normal and abs(np.linalg.norm(self.normal) - 1) > 0.01:
            raise ValueError("a normal has length 1")
        edges = np.diff(np.array([*self.face, *self.face[:2]]) @ (1, 1j))
        if np.ptp(np.sign((edges[1:] * edges[:-1].conj()).imag.round(-1))) > 1:
            raise ValueError("a face's corners go round it in order, and these cross over")
        return self


class PhotoLabels(Model):
    """One file. Its images lie beside it."""

    format: int = Field(default=FORMAT, le=FORMAT)
    image: str
    depth: str | None = None
    scene: str | None = None  # the pictures of one scene stay in one fold
    intrinsics: Intrinsics
    poses: tuple[PoseLabel, ...] | None = None
    parcels: tuple[ParcelLabel, ...] | None = None


class Workpieces(Model):
    format: int = Field(default=FORMAT, le=FORMAT)
    workpieces: tuple[Workpiece, ...] = Field(min_length=1)


@dataclass(frozen=True, eq=False)
class Placed:
    """A label, joined to the workpiece that it names."""

    workpiece: Workpiece
    label: PoseLabel


def read_labels(path: Path) -> PhotoLabels:
    return validate(PhotoLabels, read_json(path, MAX_LABEL_BYTES), path)


def read_workpieces(path: Path) -> dict[str, Workpiece]:
    listed = validate(Workpieces, read_json(path, _MAX_WORKPIECE_BYTES), path).workpieces
    return {workpiece.name: workpiece for workpiece in listed}
