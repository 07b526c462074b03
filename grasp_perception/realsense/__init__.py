"""The camera node, for a RealSense or its recording where realsense-ros is not running."""

from grasp_core.errors import InputError
from grasp_ros.camera_driver import allow_large_images
from grasp_ros.node import CellNode, run_node


def main() -> None:
    allow_large_images()
    run_node(_make_node)


def _make_node() -> CellNode:
    try:
        from grasp_perception.realsense.node import CameraNode
    except ImportError as error:
        raise InputError(
            f'Cannot load pyrealsense2 ({error}). Install it: pip install ".[realsense]"'
        ) from None
    return CameraNode()
