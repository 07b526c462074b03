import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from table_scenes import block

from grasp_bringup.bench import run_scene
from grasp_core import Grasp, Pose
from grasp_core.cell import load_cell
from grasp_core.errors import InputError, UnreachableError
from grasp_core.height_map import map_workspace
from grasp_core.protocols import Verdict
from grasp_execution.log import Attempt, TrialLog, read_summary
from grasp_execution.motion import Motion
from grasp_execution.pick import Outcome, plan_first_reachable
from grasp_execution.rates import wilson
from grasp_sim.devices import SimulatedDevices
from grasp_sim.items import Item, Solid
from grasp_sim.world import World

CELL = load_cell(layout="packed", planner="embedded", n=3)


@given(st.integers(1, 500).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total))))
def test_intervals_are_wilsons(counts):
    assert wilson(*counts) == pytest.approx(
        binomtest(*counts).proportion_ci(method="wilson"), abs=1e-6
    )


def test_a_trial_ends_when_the_table_is_seen_empty():
    record = run_scene(CELL, 0, [block()] * 3)
    assert record.result.ending == "table empty"
    assert sum(len(attempt.verdict.delivered) for attempt, _ in record.attempts) == 3


def test_a_trial_ends_after_one_and_a_half_n_attempts():
    record = run_scene(
        load_cell(
            layout="packed", planner="embedded", n=3, simulation={"pad_friction": (0.01, 0.01)}
        ),
        0,
        [block()] * 3,
    )
    assert (record.result.ending, len(record.attempts)) == ("out of attempts", 4)


def test_a_trial_with_nothing_to_grasp_ends_with_the_reason():
    record = run_scene(CELL, 0, [Item("tin", 0.4, solids=(Solid(cylinder=(0.08, 0.03)),))])
    assert record.result.ending.startswith("no reachable grasp: no room for the fingers")
    assert not record.attempts


def test_the_next_grasp_is_taken_when_the_best_is_unreachable():
    world = World(CELL, 0, [block()])
    devices = SimulatedDevices(world, CELL.parent_from_camera)
    motion, heights = (
        Motion(CELL, devices, devices),
        map_workspace(devices.capture(), CELL.workspace),
    )
    motion.collisions.observe(heights)
    good = Grasp(world.bodies[0].pose @ Pose.from_rpy((0, 0, 0.01), (np.pi, 0, 0)), 0.06, 0.5, 0.04)
    far = replace(good, pose=Pose(good.pose.rotation, np.array([1.5, 0, 0.1])), score=0.9)
    plan = plan_first_reachable([far, good], heights, motion)
    assert plan.grasp.score == 0.5
    assert CELL.base_from_tool(plan.carry.end)[2, 3] - 0.04 > CELL.bin.max[2]
    world.close()


def test_a_tall_object_is_released_high_enough_not_to_ram_the_bin():
    record = run_scene(
        load_cell(layout="packed", planner="embedded", n=1), 0, [block(size=(0.04, 0.04, 0.2))]
    )
    assert [attempt.outcome for attempt, _ in record.attempts] == [Outcome.RELEASED]
    assert record.attempts[0][0].verdict.success


def test_the_log_keeps_names_as_text_and_is_never_overwritten(tmp_path):
    log = TrialLog(tmp_path, CELL)
    log.begin_scene(0)
    verdict = Verdict(True, ('=SUM(1,2)"',))
    attempt = Attempt(0, 1, Grasp(Pose.identity(), 0.05, 0.5), Outcome.RELEASED, verdict, {})
    log.add_attempt(attempt, np.zeros((8, 8, 3), np.uint8))
    with (tmp_path / "attempts.csv").open() as file:
        assert [row["objects"] for row in csv.DictReader(file)] == ["'=SUM(1,2)\""]
    with pytest.raises(InputError, match="another run"):
        TrialLog(tmp_path, CELL)
    assert read_summary(tmp_path)["successes"] == 1


@pytest.mark.parametrize(
    "change", [(0, 0, 0, 0, 0, 2 * np.pi), (0, 0, 0, np.pi, np.pi, np.pi)], ids=["wound", "flipped"]
)
def test_an_arm_jogged_into_another_posture_is_not_swung_out_of_it(change):
    world = World(CELL, 0, [])
    world.data.qpos[:6] = world.data.ctrl[:6] = start = world.joints + change
    devices = SimulatedDevices(world, CELL.parent_from_camera)
    with pytest.raises(UnreachableError, match="another posture"):
        Motion(CELL, devices, devices).move_from_anywhere(CELL.views[0].pose.advanced(0.02))
    assert world.joints == pytest.approx(start)


def test_no_more_than_n_objects_count_as_delivered(tmp_path):
    log = TrialLog(tmp_path, CELL)
    log.begin_scene(0)
    for number in range(4):
        claimed = Attempt(
            0,
            number,
            Grasp(Pose.identity(), 0.05, 0.5),
            Outcome.RELEASED,
            Verdict(True, ("object",)),
            {},
        )
        log.add_attempt(claimed, np.zeros((8, 8, 3), np.uint8))
    assert (log.summarise()["successes"], log.summarise()["completion_rate"]) == (4, 1)
