"""One labelled image, whichever format it came in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.image_files import read_color, read_depth
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_core.workpiece import Workpiece
from grasp_learning.data.cornell import read_cloud
from grasp_learning.data.photo_labels import ParcelLabel, Placed
from grasp_learning.data.relief import heights_from_depth
from grasp_perception.learned.photo import Photo
from grasp_perception.learned.snapshot import Snapshot

Labels = Literal["grasps", "boxes", "poses", "parcels", "tries"]


@dataclass(frozen=True)
class Box:
    """The box around one object. Its rectangle's label is the class."""

    rectangle: Rectangle
    difficult: bool = False  # VOC's flag: finding it or not counts for nothing
    grasps: tuple[int, ...] = ()  # which of the image's grasps take this object, where known


@dataclass(frozen=True)
class Example:
    """Each kind of label is None without its file, and empty if that file lists none."""

    image: Path
    depth: Path | None = None
    grasps: tuple[Rectangle, ...] | None = None
    boxes: tuple[Box, ...] | None = None
    object_id: str | None = None
    camera: Intrinsics | None = None  # the next two need it
    poses: tuple[Placed, ...] | None = None
    parcels: tuple[ParcelLabel, ...] | None = None
    tries: bool | None = None  # `image` is no picture, but a file of tried grasps

    def images(self, with_depth: bool = True) -> tuple[Array, Array | None]:
        """Reads the colour and the depth, at their native resolution."""
        rgb = read_color(self.image)
        if self.camera and rgb.shape[:2] != (self.camera.height, self.camera.width):
            raise InputError(
                f"{self.image} has {rgb.shape[1]} x {rgb.shape[0]} pixels, but its labels' "
                f"intrinsics are for {self.camera.width} x {self.camera.height}."
            )
        if self.depth is None or not with_depth:
            return rgb, None
        is_cloud = self.depth.suffix.lower() == ".txt"
        depth = read_cloud(self.depth) if is_cloud else read_depth(self.depth)
        if depth.shape != rgb.shape[:2]:
            raise InputError(
                f"{self.depth} has {depth.shape[1]} x {depth.shape[0]} pixels, but "
                f"{self.image.name} has {rgb.shape[1]} x {rgb.shape[0]}. "
                "Align the depth to the colour image, or remove it."
            )
        return rgb, depth

    def photo(self, with_depth: bool = True) -> tuple[Photo, Array]:
        """With the (2, 3) map of the image's pixels into it."""
        assert self.camera
        return Photo.take(*self.images(with_depth), self.camera)

    def snapshot(self) -> Snapshot:
        rgb, depth = self.images()
        try:
            return Snapshot(rgb, None if depth is None else heights_from_depth(depth))
        except InputError as error:
            raise InputError(f"{self.depth}: {error}") from None


@dataclass(frozen=True)
class DataSet:
    examples: list[Example]  # in the order of their images' paths
    skipped: int  # labels that were dropped for a NaN or for having no area


def workpieces_of(examples: Iterable[Example]) -> dict[str, Workpiece]:
    """By name. Each folder describes its own, so two may disagree."""
    named: dict[str, Workpiece] = {}
    for example in examples:
        for workpiece in (placed.workpiece for placed in example.poses or ()):
            if not named.setdefault(workpiece.name, workpiece).same_as(workpiece):
                raise InputError(f"{example.image.parent} has another {workpiece.name}. Rename it.")
    return named
