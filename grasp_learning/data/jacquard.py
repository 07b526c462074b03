"""The Jacquard data set's grasp files."""

import math
from pathlib import Path

from grasp_core.rectangle import Rectangle
from grasp_learning.data.label_files import read_table


def read_grasps(path: Path) -> list[Rectangle]:
    """Every row, those with NaN too. Theta is in degrees, clockwise on screen."""
    rows = read_table(path, ("x", "y", "theta", "opening", "jaw size"))
    return [
        Rectangle(x, y, opening, jaw_size, math.radians(theta) % math.pi)
        for x, y, theta, opening, jaw_size in rows
    ]
