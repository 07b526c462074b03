"""The camera node, for a RealSense or its recording where realsense-ros is not running."""

import os

from grasp_core.errors import InputError
from grasp_core.files import config_dir
from grasp_ros.node import CellNode, run_node


def main() -> None:
    profile = config_dir() / "dds/large_images.xml"
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))
    run_node(_make_node)


def _make_node() -> CellNode:
    try:
        from grasp_perception.realsense.node import CameraNode
    except ImportError as error:
        raise InputError(
            f'Cannot load pyrealsense2 ({error}). Install it: pip install ".[realsense]"'
        ) from None
    return CameraNode()
