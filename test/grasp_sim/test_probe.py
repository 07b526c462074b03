from contextlib import closing

import numpy as np
import pytest
from table_scenes import block

from grasp_core import Grasp, Pose
from grasp_core.cell import load_cell
from grasp_sim.probe import Probe, Result
from grasp_sim.world import World


@pytest.mark.parametrize(
    ("mass", "along", "holds"),
    [(0.2, 0, True), (0.2, 0.12, False), (1.0, 0.08, False), (6.0, 0, False)],
    ids=["middle", "air", "the end of a heavy bar swings", "too heavy for the friction"],
)
def test_the_physics_labels_a_grasp_and_the_scene_stays_as_it_was(mass, along, holds):
    cell = load_cell(layout="packed", simulation={"pad_friction": (0.5, 0.5)})
    with closing(World(cell, 0, [block(mass, (0.03, 0.19, 0.04))])) as world:
        (body,), before = world.bodies, world.data.qpos.copy()
        grasp = Grasp(body.pose @ Pose.from_rpy((0, along, 0.005), (np.pi, 0, 0)), 0.05, 1, 0.03)
        assert (Probe(world).lifted_by(grasp) is body) == holds
        assert np.array_equal(world.data.qpos, before)


@pytest.mark.parametrize(
    ("mass", "offset", "expected"),
    [
        (0.1, (0, 0), ~Result.FAILED),
        (0.1, (0.006, 0), ~Result.STILL),
        (
            1.5,
            (0, 0),
            Result.LIFTED | Result.ALONE | Result.CALM,
        ),  # 15 N, where the weak grip holds 12
        (0.1, (0.03, 0), Result.FAILED),  # a finger lands on it
    ],
)
def test_a_try_tells_a_firm_hold_from_a_bare_one(mass, offset, expected):
    cell = load_cell(layout="packed", simulation={"pad_friction": (0.5, 0.5)})
    with closing(World(cell, 0, [block(mass)])) as world:
        pose = world.bodies[0].pose @ Pose.from_rpy((*offset, 0.005), (np.pi, 0, 0))
        probe = Probe(world)
        assert [probe.result_of(Grasp(pose, 0.06, 1, 0.04)) for _ in range(2)] == [expected] * 2
