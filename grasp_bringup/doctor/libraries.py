"""Whether what the cell needs is installed. Nothing else in the doctor loads without ROS."""

import platform
from importlib import import_module

import cv2
import numpy as np

from grasp_bringup.doctor.findings import BrokenLinkError, Finding
from grasp_core.cell import Cell
from grasp_core.errors import GraspError, InputError


def check_libraries(cell: Cell) -> Finding:
    _require("grasp_ros.node", 'Source ROS 2 Jazzy, or run: pip install ".[portable]"')
    _require("grasp_bringup.preflight", "Install the stack's dependencies: pip install .")
    if cell.camera.driver == "pyrealsense2":
        _require("pyrealsense2", 'Run: pip install ".[realsense]"')

    from rclpy.utilities import get_rmw_implementation_identifier

    from grasp_execution.planners import planner_name
    from grasp_perception.registry import detector_of

    try:
        detector_of(cell)
        planner = planner_name(cell)
    except InputError as error:
        mend = "Install it, or name another in the cell file."
        raise BrokenLinkError(error, mend) from None
    return Finding(
        "sound",
        f"Python {platform.python_version()}, NumPy {np.__version__}, OpenCV {cv2.__version__}, "
        f"{get_rmw_implementation_identifier()}; {cell.detector} detector, {planner} planner.",
    )


def _require(module: str, mend: str) -> None:
    try:
        import_module(module)
    except (ImportError, GraspError) as error:
        raise BrokenLinkError(f"Cannot load {module}: {error}", mend) from None
