import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from grasp_learning.data import heights_from_depth, read_folder


def test_a_level_table_gives_heights_back_under_a_pile_that_hides_its_middle():
    heights = np.zeros((260, 260))
    heights[38:221, 38:221] = 0.004
    heights[100:160, 60:200] += np.linspace(0, 0.1, 140)
    found = heights_from_depth(1 - heights)
    assert found.dtype == np.float32
    assert np.abs(found - heights).max() < 1e-6


@pytest.mark.parametrize("hole", [0, -1, np.nan, np.inf])
def test_a_hole_takes_the_nearest_reading(hole):
    heights = np.zeros((60, 80))
    heights[20:40, 20:40] = 0.05
    depth = 1 - heights
    depth[25:30, 25:30] = depth[:5] = hole
    assert np.abs(heights_from_depth(depth) - heights).max() < 1e-6


def test_a_tilted_board_above_a_floor_is_the_support_in_a_noisy_range_image():
    y, x = (np.mgrid[:480, :640] - np.array([240, 320])[:, None, None]) / 525
    ranges = np.sqrt(1 + x**2 + y**2) / (1 + 0.7 * y + 0.1 * x)
    board = np.s_[100:440, 110:540]
    heights = np.full(ranges.shape, -0.2)
    heights[board] = 0
    heights[200:320, 260:380] = 0.03
    noise = np.random.default_rng(0).normal(0, 0.001, ranges.shape)
    found = heights_from_depth(ranges - heights + noise)
    errors = np.abs(found + noise - heights)[board]
    assert errors.mean() < 0.0005
    assert errors.max() < 0.005


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 500), (50, 50)])
def test_depth_without_a_support_still_gives_finite_heights(shape):
    depth = np.random.default_rng(0).uniform(0.3, 5, shape)
    assert np.isfinite(heights_from_depth(depth)).all()


def test_the_board_is_flat_around_real_cornell_objects(data):
    for example in read_folder(data / "cornell").examples[::4]:
        heights = example.snapshot().heights
        grasped = np.any([grasp.mask(heights.shape) for grasp in example.grasps], axis=0)
        distance = distance_transform_edt(~grasped)
        assert np.median(np.abs(heights[(distance > 40) & (distance < 70)])) < 0.0025
        assert heights[grasped].max() > 0.003
