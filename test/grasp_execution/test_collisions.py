"""The executor's collision model, against distances worked out from the cell's geometry."""

import numpy as np
import pytest

from grasp_core import Pose
from grasp_core.cell import load_cell
from grasp_core.errors import FaultError
from grasp_core.height_map import HeightMap
from grasp_core.protocols import Hand
from grasp_execution.collisions import Collisions
from grasp_execution.planners.ik import InverseKinematics

OPEN = Hand(0.085)
FINGERTIPS_M = 0.019  # past the tool frame: half a pad of the 2F-85


def down_at(cell, x, y, z):
    pose = Pose.from_rpy((x, y, z), (np.pi, 0, -np.pi / 2))
    return InverseKinematics(cell).nearest(pose, np.array(cell.arm_model.home))[None]


def seeing(cell, height, half_width=0.03):
    """The model after a look at one block, at x = 0.45 and y = 0."""
    ceiling, cells = np.zeros((301, 301), np.float32), round(half_width / 0.002)
    ceiling[150 - cells : 151 + cells, 150 - cells : 151 + cells] = height
    everywhere, origin = np.ones(ceiling.shape, bool), np.array([0.15, -0.3])
    collisions = Collisions(cell)
    collisions.observe(
        HeightMap(Pose.identity(), origin, 0.002, ceiling, ceiling, ~everywhere, everywhere)
    )
    return collisions


def test_the_workspace_counts_as_full_until_it_is_seen_and_once_it_is_forgotten():
    cell = load_cell()
    inside, seen = down_at(cell, 0.45, 0, 0.2), seeing(cell, 0.05)
    assert "pile" in Collisions(cell).first_hit(inside, OPEN)
    assert seen.first_hit(inside, OPEN) is None
    seen.forget_pile()
    assert "pile" in seen.first_hit(inside, OPEN)


def test_only_the_fingers_may_enter_the_pile_and_only_when_meant_to():
    cell = load_cell()
    collisions, touching = seeing(cell, 0.15, half_width=0.06), Hand(0.085, touching=True)
    assert collisions.pile_top == pytest.approx(0.15)
    assert collisions.first_hit(down_at(cell, 0.45, 0, 0.152 + FINGERTIPS_M), OPEN) is None
    assert "pile" in collisions.first_hit(down_at(cell, 0.45, 0, 0.148 + FINGERTIPS_M), OPEN)
    assert collisions.first_hit(down_at(cell, 0.45, 0, 0.14), touching) is None
    assert "base_link" in collisions.first_hit(down_at(cell, 0.45, 0, 0.08), touching)


def test_a_spike_of_one_cell_is_not_lost_in_the_coarser_surface():
    cell = load_cell()
    assert seeing(cell, 0.2, half_width=0).first_hit(down_at(cell, 0.45, 0, 0.12), OPEN)


def test_a_held_object_needs_ten_centimetres():
    cell, carrying = load_cell(), Hand(0.03, carrying=True)
    collisions = seeing(cell, 0.1)
    assert collisions.first_hit(down_at(cell, 0.45, 0, 0.203), carrying) is None
    assert "held" in collisions.first_hit(down_at(cell, 0.45, 0, 0.197), carrying)
    assert collisions.first_hit(down_at(cell, 0.45, 0, 0.197), Hand(0.03)) is None


def test_a_held_object_cannot_be_swung_into_the_arm():
    cell = load_cell(mount="fixed")
    collisions, by_the_base = seeing(cell, 0), down_at(cell, 0.155, 0, 0.11)
    assert collisions.first_hit(by_the_base, Hand(0.03)) is None
    assert "held" in collisions.first_hit(by_the_base, Hand(0.03, carrying=True))


@pytest.mark.parametrize("robot", ["ur5", "ma2010"])
@pytest.mark.parametrize("gripper", ["robotiq_2f85", "pneumatic", "suction"])
@pytest.mark.parametrize("mount", ["wrist", "fixed"])
def test_every_shipped_tool_is_free_at_its_view_at_any_turn_of_the_flange(robot, gripper, mount):
    cell = load_cell(robot=robot, gripper=gripper, mount=mount)
    view = InverseKinematics(cell).nearest(cell.views[0].pose, np.array(cell.arm_model.home))
    turn = np.array([view - np.pi * np.eye(6)[5], view + np.pi * np.eye(6)[5]])
    assert Collisions(cell).first_hit(turn, Hand(0.05, carrying=True)) is None


def test_a_bracket_on_the_flange_collides_with_the_wrist_behind_it():
    cell = load_cell(attachments=[{"box": (0.02, 0.02, 0.02), "xyz": (0.045, 0, -0.07)}])
    assert "wrist_2_link" in Collisions(cell).first_hit(down_at(cell, 0.4, 0, 0.5), OPEN)


def test_an_unknown_opening_is_a_fault():
    cell = load_cell()
    with pytest.raises(FaultError, match="finite"):
        Collisions(cell).first_hit(down_at(cell, 0.45, 0, 0.4), Hand(np.nan))


def test_obstacles_keep_a_margin_of_one_centimetre():
    def hit(gap):
        top = 0.4 - FINGERTIPS_M - gap
        cell = load_cell(obstacles=[{"box": (0.2, 0.2, top), "xyz": (0.45, 0, top / 2)}])
        return Collisions(cell).first_hit(down_at(cell, 0.45, 0, 0.4), OPEN)

    assert "fixture" in hit(0.008)
    assert hit(0.012) is None


@pytest.mark.parametrize("angle", [0.31, 0.502, 0.777])
def test_a_long_thin_tool_cannot_skip_a_wire_between_two_checks(angle):
    """The lance's end is a metre from the last joint, which alone moves."""
    lance = {"box": (1.0, 0.002, 0.002), "xyz": (0.5, 0, 0.02)}
    bare = load_cell(attachments=[lance])
    start = down_at(bare, 0.45, 0, 0.5)[0]
    start[5] += np.pi
    flange = bare.arm_model.base_from_links(start + angle * np.eye(6)[5])["tool0"]
    wire = {"cylinder": (0.001, 0.1), "xyz": tuple((flange @ (0.99, 0, 0.02, 1))[:3])}
    swing = np.array([start, start + np.eye(6)[5]])
    assert Collisions(bare).first_hit(swing, OPEN) is None
    assert Collisions(load_cell(attachments=[lance], obstacles=[wire])).first_hit(swing, OPEN)
