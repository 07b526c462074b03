"""One labelled image, whichever format it came in."""

from dataclasses import dataclass
from pathlib import Path

from grasp_core.errors import InputError
from grasp_core.image_files import read_color, read_depth
from grasp_core.rectangle import Rectangle
from grasp_learning.data.cornell import read_cloud
from grasp_learning.data.relief import heights_from_depth
from grasp_perception.learned.snapshot import Snapshot


@dataclass(frozen=True)
class Box:
    """The box around one object. Its rectangle's label is the class."""

    rectangle: Rectangle
    difficult: bool = False  # VOC's flag: finding it or not counts for nothing
    grasps: tuple[int, ...] = ()  # which of the image's grasps take this object, where known


@dataclass(frozen=True)
class Example:
    """Grasps and boxes are None without a label file, and empty if that file lists none."""

    image: Path
    depth: Path | None = None
    grasps: tuple[Rectangle, ...] | None = None
    boxes: tuple[Box, ...] | None = None
    object_id: str | None = None

    def snapshot(self) -> Snapshot:
        """Reads the pixels, at their native resolution."""
        rgb = read_color(self.image)
        if self.depth is None:
            return Snapshot(rgb)
        is_cloud = self.depth.suffix.lower() == ".txt"
        depth = read_cloud(self.depth) if is_cloud else read_depth(self.depth)
        if depth.shape != rgb.shape[:2]:
            raise InputError(
                f"{self.depth} has {depth.shape[1]} x {depth.shape[0]} pixels, but "
                f"{self.image.name} has {rgb.shape[1]} x {rgb.shape[0]}. "
                "Align the depth to the colour image, or remove it."
            )
        try:
            return Snapshot(rgb, heights_from_depth(depth))
        except InputError as error:
            raise InputError(f"{self.depth}: {error}") from None


@dataclass(frozen=True)
class DataSet:
    examples: list[Example]  # in the order of their images' paths
    skipped: int  # labels that were dropped for a NaN or for having no area
