"""One frame in one file, with all that a detector had when it saw it."""

import json
from dataclasses import asdict
from pathlib import Path

from grasp_core.errors import InputError
from grasp_core.files import read_arrays
from grasp_core.frame import Frame, Intrinsics
from grasp_core.pose import Pose
from grasp_core.shapes import Volume
from grasp_core.writing import write_arrays

SUFFIX = ".frame.npz"
FORMAT = 1


def write(path: Path, frame: Frame, workspace: Volume) -> None:
    assert frame.base_from_camera is not None
    facts = {
        "format": FORMAT,
        "intrinsics": asdict(frame.intrinsics),
        "base_from_camera": frame.base_from_camera.as_matrix().tolist(),
        "stamp": frame.stamp,
        "workspace": workspace.model_dump(),
    }
    write_arrays(path, rgb=frame.rgb, depth=frame.depth, facts=json.dumps(facts))


def read(path: Path) -> tuple[Frame, Volume]:
    """The frame, and the workspace that it was searched in."""
    rgb, depth, text = read_arrays(path, "a frame that a trial saved", "rgb", "depth", "facts")
    facts = json.loads(str(text))
    if facts["format"] > FORMAT:
        raise InputError(f"{path} is from a later version. Upgrade to read it.")
    camera = Intrinsics(
        **facts["intrinsics"] | {"distortion": (*facts["intrinsics"]["distortion"],)}
    )
    frame = Frame(rgb, depth, camera, Pose.from_matrix(facts["base_from_camera"]), facts["stamp"])
    return frame, Volume(**facts["workspace"])
