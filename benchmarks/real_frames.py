"""The real RGB-D frames of the outside data."""

from pathlib import Path

from grasp_core import Frame
from grasp_core.camera_files import read_intrinsics
from grasp_core.image_files import read_color, read_depth


def real_frames(data: Path, *names: str) -> list[Frame]:
    frames = []
    for folder in (data / "rgbd" / name for name in names):
        file = next(folder.glob("camera_info.yaml"), folder / "intrinsics.txt")
        camera, scale = read_intrinsics(file, (640, 480)), 1e-4 if folder.name == "tote" else None
        colors, depths = (sorted(folder.glob(pattern)) for pattern in ("color*", "depth*"))
        for color, depth in zip(colors, depths, strict=True):
            frames.append(Frame(read_color(color), read_depth(depth, scale), camera))
    return frames
