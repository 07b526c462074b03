"""Only contact and friction hold an object, so bad grasps fail."""

from contextlib import closing

import numpy as np
import pytest
from table_scenes import block

from grasp_bringup.bench import run_scene
from grasp_core import Grasp, Pose
from grasp_core.cell import load_cell
from grasp_core.errors import ArmBlockedError
from grasp_core.height_map import map_workspace
from grasp_execution import pick
from grasp_execution.motion import Motion
from grasp_execution.pick import Outcome
from grasp_sim.cartons import carton
from grasp_sim.devices import SimulatedDevices
from grasp_sim.items import Item, Solid
from grasp_sim.world import World


def cell_with(friction=0.75, **overrides):
    simulation = {"pad_friction": (friction, friction)}
    return load_cell(layout="packed", planner="embedded", simulation=simulation, **overrides)


def attempt(cell, item, offset=(0, 0, 0), tilt=0, kind=SimulatedDevices):
    """Picks a block where it really is, plus `offset`. Returns the outcome and the verdict."""
    with closing(World(cell, 0, [item])) as world:
        devices = kind(world, cell.parent_from_camera)
        motion = Motion(cell, devices, devices)
        heights = map_workspace(devices.capture(), cell.workspace)
        motion.collisions.observe(heights)
        on_block = Pose.from_rpy(
            np.add(offset, (0, 0, 0.02 if cell.gripper_model.cup else 0.006)), (np.pi + tilt, 0, 0)
        )
        opening, width = (0, 0) if cell.gripper_model.cup else (0.07, 0.04)
        grasp = Grasp(world.bodies[0].pose @ on_block, opening, 1.0, width)
        plan = pick.plan_first_reachable([grasp], heights, motion)
        outcome = pick.execute(plan, motion)
        return outcome, world.verdict()


@pytest.mark.parametrize("gripper", ["robotiq_2f85", "pneumatic", "suction"])
@pytest.mark.parametrize("robot", ["ur5", "ma2010"])
def test_a_good_grasp_delivers(robot, gripper):
    outcome, verdict = attempt(cell_with(robot=robot, gripper=gripper), block())
    assert (outcome, verdict.success, verdict.delivered) == (Outcome.RELEASED, True, ("block",))


@pytest.mark.parametrize("gripper", ["robotiq_2f85", "suction"])
def test_a_grasp_in_the_air_is_empty(gripper):
    outcome, verdict = attempt(cell_with(gripper=gripper), block(), offset=(0, 0, 0.06))
    assert (outcome, verdict.success, verdict.delivered) == (Outcome.EMPTY, False, ())


def test_slippery_pads_drop_it():
    """Two pads at 40 N and 0.02 hold 1.6 N, and the block weighs 2 N."""
    outcome, verdict = attempt(cell_with(friction=0.02), block(0.2))
    assert (outcome, verdict.success) == (Outcome.DROPPED, False)


@pytest.mark.parametrize(
    ("gripper", "mass", "held"),
    [
        ("pneumatic", 3.4, True),
        ("pneumatic", 4.2, False),
        ("robotiq_2f85", 4, True),
        ("robotiq_2f85", 5.2, False),
    ],
)
def test_the_grip_holds_what_friction_allows(gripper, mass, held):
    """Two pads at 40 N and 0.5 hold 4.1 kg at rest. A load tightens the 2F-85's linkage, whose
    pads advance 0.17 mm for each millimetre that they close here, so it holds 4.9 kg."""
    slow = {"tool": 0.25, "approach": 0.05, "acceleration": 1}
    assert attempt(cell_with(0.5, gripper=gripper, speed=slow), block(mass))[1].success == held


def test_the_cup_cannot_lift_more_than_its_pull():
    outcome, verdict = attempt(cell_with(gripper="suction"), block(4.4))
    assert (outcome, verdict.success) == (Outcome.DROPPED, False)


def test_the_cup_has_no_seal_across_an_edge():
    assert attempt(cell_with(gripper="suction"), block(), offset=(0.016, 0, 0))[0] == Outcome.EMPTY


@pytest.mark.parametrize(("gap", "outcome"), [(0, Outcome.RELEASED), (0.008, Outcome.EMPTY)])
def test_the_cup_has_no_seal_across_a_gap(gap, outcome):
    halves = tuple(Solid(box=(0.04, 0.06, 0.04), xyz=(s * (0.02 + gap / 2), 0, 0)) for s in (-1, 1))
    assert attempt(cell_with(gripper="suction"), Item("pair", 0.2, solids=halves))[0] == outcome


@pytest.mark.parametrize(("degrees", "outcome"), [(10, Outcome.RELEASED), (28, Outcome.EMPTY)])
def test_the_cup_has_no_seal_at_a_steep_angle(degrees, outcome):
    slab = block(0.5, (0.12, 0.12, 0.04))
    assert attempt(cell_with(gripper="suction"), slab, tilt=np.radians(degrees))[0] == outcome


@pytest.mark.parametrize(("lever", "held"), [(0.01, True), (0.06, False)])
def test_the_cup_peels_off_under_too_much_torque(lever, held):
    """Under 1 kg, 30 N of the pull are left, which hold 0.45 Nm about the lip: a lever of 46 mm."""
    cell = cell_with(gripper="suction", speed={"tool": 0.25, "approach": 0.05, "acceleration": 1})
    assert attempt(cell, block(1, (0.18, 0.06, 0.04)), offset=(lever, 0, 0))[1].success == held


def test_a_parcel_that_is_taller_than_the_cell_expects_is_not_pushed_into_the_bin():
    tall = carton(np.array([0.16, 0.14, 0.22]), (0.7, 0.55, 0.4), np.random.default_rng(0))
    cell = cell_with(objects="parcels", detector="planar", n=1)
    ((attempt, _),) = run_scene(cell, 0, [tall]).attempts
    assert attempt.verdict.success


def test_a_parcel_that_is_wider_than_the_room_kept_for_it_stays():
    wide = carton(np.array([0.24, 0.2, 0.06]), (0.7, 0.55, 0.4), np.random.default_rng(0))
    record = run_scene(cell_with(objects="parcels", n=1, held={"radius": 0.1}), 0, [wide])
    assert not record.attempts and "held.radius" in record.result.ending


def test_a_finger_that_lands_on_an_object_stops_the_arm():
    with pytest.raises(ArmBlockedError, match="Protective stop"):
        attempt(cell_with(), block(), offset=(0.035, 0, 0))


def test_fingers_that_push_the_arm_aside_as_they_close_end_the_scene_and_not_the_run():
    class Jamming(SimulatedDevices):
        def close(self):
            super().close()
            self._world.place_arm(self.joints() + 0.01, self._world.finger_position)

    with pytest.raises(ArmBlockedError, match="jammed"):
        attempt(cell_with(), block(), kind=Jamming)


def test_a_calibration_30_mm_off_ruins_the_success_rate():
    def rate(error):
        cells = [
            load_cell(
                planner="embedded", n=4, seed=seed, simulation={"calibration_error": (error, 0)}
            )
            for seed in range(900, 905)
        ]
        return np.mean(
            [a.verdict.success for cell in cells for a, _ in run_scene(cell, 0).attempts]
        )

    assert rate(0.001) > 0.8
    assert rate(0.03) < 0.5
