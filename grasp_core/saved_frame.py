"""One frame in one file, with all that a detector had when it saw it."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from grasp_core.errors import InputError
from grasp_core.files import read_bytes, write_atomically
from grasp_core.frame import Frame, Intrinsics
from grasp_core.image_files import MAX_IMAGE_BYTES
from grasp_core.pose import Pose
from grasp_core.shapes import Volume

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
    content = io.BytesIO()
    np.savez_compressed(content, rgb=frame.rgb, depth=frame.depth, facts=json.dumps(facts))
    write_atomically(path, content.getvalue())


def read(path: Path) -> tuple[Frame, Volume]:
    """The frame, and the workspace that it was searched in."""
    content = io.BytesIO(read_bytes(path, MAX_IMAGE_BYTES))
    try:
        with np.load(content) as saved:
            rgb, depth, facts = saved["rgb"], saved["depth"], json.loads(str(saved["facts"]))
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is cut off, or is no frame that a trial saved.") from None
    if facts["format"] > FORMAT:
        raise InputError(f"{path} is from a later version. Upgrade to read it.")
    camera = Intrinsics(
        **facts["intrinsics"] | {"distortion": (*facts["intrinsics"]["distortion"],)}
    )
    frame = Frame(rgb, depth, camera, Pose.from_matrix(facts["base_from_camera"]), facts["stamp"])
    return frame, Volume(**facts["workspace"])
