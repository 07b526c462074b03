"""Whatever is done to a picture, its labels stay on its objects."""

import numpy as np
from bar_pictures import bar
from hypothesis import given
from hypothesis import strategies as st

from grasp_learning.data.augment import Crop, augment, isolate, mosaic

PICTURE = bar(40, 55, 0.7)
WHOLE = Crop(PICTURE.snapshot, PICTURE.grasps, PICTURE.boxes)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


@given(st.integers(0, 10**6))
def test_a_crop_moves_its_labels_with_its_pixels(seed):
    crop = augment(WHOLE, 256, True, np.random.default_rng(seed))
    (grasp,), box = crop.grasps, crop.boxes[0].rectangle
    assert overlap(crop.snapshot.heights > 0.0125, box.mask((256, 256))) > 0.8
    assert np.hypot(grasp.x - box.x, grasp.y - box.y) < 1e-6
    assert grasp.turn_to(box) > np.pi / 2 - 1e-6


@given(st.integers(0, 10**6))
def test_a_mosaic_has_a_box_on_every_object(seed):
    crop = mosaic([WHOLE] * 4, 160, True, np.random.default_rng(seed))
    boxed = np.any([box.rectangle.mask((160, 160)) for box in crop.boxes], axis=0)
    assert boxed[crop.snapshot.heights > 0.015].mean() > 0.95


def test_an_isolated_object_keeps_only_its_own_grasps():
    other = bar(70, 20, 0)
    both = Crop(WHOLE.snapshot, [*WHOLE.grasps, *other.grasps], WHOLE.boxes)
    crop = isolate(both, np.random.default_rng(0))
    assert crop.grasps == WHOLE.grasps
    assert (crop.snapshot.rgb[20, 70] == 255).all() and (crop.snapshot.rgb[55, 40] < 255).all()
