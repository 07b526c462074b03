"""The Python API on one frame, without ROS.

python examples/one_frame.py color.png depth.png camera_info.yaml
"""

import sys
from pathlib import Path

from grasp_core import Frame
from grasp_core.camera_files import read_intrinsics
from grasp_core.image_files import read_color, read_depth
from grasp_perception import load_detector

color, depth, camera = map(Path, sys.argv[1:])
rgb = read_color(color)
frame = Frame(rgb, read_depth(depth), read_intrinsics(camera, (rgb.shape[1], rgb.shape[0])))

result = load_detector("clutternet", gripper="robotiq_2f85").detect(frame)
if not result.grasps:
    sys.exit(f"No grasp. Rejected: {result.reasons()}")
best = result.grasps[0]
print(best.pose.as_matrix().round(4))  # camera_from_grasp: +z approaches, +x closes
print(f"Open to {best.opening:.3f} m. Its chance of success is {best.score:.0%}.")
