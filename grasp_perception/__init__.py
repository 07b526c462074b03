"""From RGB-D frames to grasps."""

from grasp_perception.learned.from_color import RectangleDetector
from grasp_perception.registry import load_detector
from grasp_perception.view import View

__all__ = ["RectangleDetector", "View", "load_detector"]
