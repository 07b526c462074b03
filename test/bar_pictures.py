"""Drawn bars with their true grasps and boxes, as a labelled folder."""

import numpy as np

from grasp_core.rectangle import Rectangle
from grasp_learning.data import Box
from grasp_learning.synthesis.scenes import Picture
from grasp_learning.synthesis.writing import write
from grasp_perception.learned.snapshot import Snapshot


def bar(x, y, angle, shape=(96, 96), label="bar"):
    """A dark bar, 50 by 14 pixels and 25 mm high, whose length lies along `angle`."""
    box = Rectangle(x, y, 50, 14, angle, label=label)
    inside = box.mask(shape)
    rgb = np.where(inside[..., None], (150, 40, 30), (225, 220, 220)).astype(np.uint8)
    grasp = Rectangle(x, y, 26, 18, (angle + np.pi / 2) % np.pi)
    return Picture(Snapshot(rgb, np.float32(0.025) * inside), [grasp], [Box(box, grasps=(0,))])


def write_bars(folder, count=20):
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(0)
    for number in range(count):
        write(bar(*rng.uniform(35, 60, 2), rng.uniform(0, np.pi)), folder, number)
    (folder / "z.txt").write_text("".join(f"{i:04d} {i // 2} bar none\n" for i in range(count)))
    return folder
