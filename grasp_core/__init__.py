"""Values, descriptions and protocols that every other package shares. Imports no ROS."""

import os

from grasp_core.frame import Frame, Intrinsics
from grasp_core.grasp import Detection, Grasp
from grasp_core.pose import Pose

__all__ = ["Detection", "Frame", "Grasp", "Intrinsics", "Pose"]

# MuJoCo picks its renderer when it is first imported, and only EGL works without a screen.
os.environ.setdefault("MUJOCO_GL", "egl")
# ONNX Runtime reports its use to its maker, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
