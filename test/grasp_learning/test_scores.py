from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from grasp_core.rectangle import Rectangle
from grasp_learning.data import Box, Example
from grasp_learning.evaluation.boxes import average_precisions
from grasp_learning.evaluation.grasps import Answer
from grasp_learning.evaluation.sweeps import sweep


def at(x, score=1.0, label="bar", angle=0.0):
    return Rectangle(x, 0, 40, 10, angle, score, label)


def test_average_precision_is_the_area_under_the_best_precision_at_each_recall():
    truths = [[Box(at(0)), Box(at(100))], [Box(at(0)), Box(at(200), difficult=True)]]
    found = [[at(0, 0.9), at(1, 0.8)], [at(200, 0.85), at(0, 0.7), at(100, 0.6)]]
    # Right, ignored, a repeat, right, and right only in the other image; one is never found.
    assert average_precisions(found, truths) == {"bar": pytest.approx((1 + 2 / 3) / 3)}


def test_a_box_needs_the_class_and_the_angle():
    truths = [[Box(at(0, angle=0.8))]]
    upright = at(0, angle=0.8).upright()
    assert average_precisions([[at(0, label="rod", angle=0.8), at(0)]], truths) == {"bar": 0}
    assert average_precisions([[upright]], truths) == {"bar": 0}
    assert average_precisions([[upright]], truths, rotated=False) == {"bar": 1}


def test_the_sweeps_tighten_one_threshold_at_a_time():
    label = Rectangle(0, 0, 30, 30, 0)
    example = Example(Path("a.png"), grasps=(at(300), label))
    turned, moved = replace(label, angle=np.radians(-22)), replace(label, x=15)  # overlap 1/3
    sweeps = sweep([Answer(example, best) for best in (turned, moved, at(100), None)])
    assert list(sweeps["angle"].values()) == [0.5, 0.5, 0.25, 0.25, 0.25, 0.25]
    assert list(sweeps["jaccard"].values()) == [0.5, 0.5, 0.25, 0.25, 0.25, 0.25]
