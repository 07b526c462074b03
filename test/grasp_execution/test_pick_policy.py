from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from simulated_frames import placing, with_depth
from table_scenes import block

from grasp_bringup.bench import DirectSight, SceneRecord
from grasp_core import Grasp, Pose
from grasp_core.cell import load_cell
from grasp_core.errors import ArmBlockedError, UnsafeTrajectoryError
from grasp_core.height_map import map_workspace
from grasp_core.protocols import Hand
from grasp_core.trajectory import Trajectory
from grasp_execution import gate
from grasp_execution.blending import blend
from grasp_execution.motion import Motion, Move
from grasp_execution.pick import execute, plan_first_reachable
from grasp_execution.stillness import has_moved
from grasp_execution.trial import Trial
from grasp_perception.registry import detector_of
from grasp_sim.devices import SimulatedDevices
from grasp_sim.world import World

CELL = load_cell(planner="embedded", mount="fixed", n=1)
ON_TABLE = Pose.from_rpy((0.03, 0.02, 0.02))


@pytest.fixture
def scene():
    with closing(World(CELL, 0, [block()], arrange=placing(ON_TABLE))) as world:
        yield world, SimulatedDevices(world, CELL.parent_from_camera)


@pytest.fixture
def planned(scene):
    world, devices = scene
    motion, heights = (
        Motion(CELL, devices, devices),
        map_workspace(devices.capture(), CELL.workspace),
    )
    motion.collisions.observe(heights)
    grasp = Grasp(world.bodies[0].pose @ Pose.from_rpy((0, 0, 0.01), (np.pi, 0, 0)), 0.06, 1, 0.04)
    return plan_first_reachable([grasp], heights, motion), motion


def tool_path(move):
    times = np.linspace(0, move.trajectory.duration, 400)
    return times, CELL.base_from_tool(move.trajectory.spline(times))[:, :3, 3]


def test_a_pick_does_not_stop_at_its_corners_and_is_straight_among_the_objects(planned):
    plan, _ = planned
    for move, at_object in ((plan.reach, -1), (plan.carry, 0)):
        times, tool = tool_path(move)
        speeds = np.linalg.norm(np.diff(tool, axis=0), axis=1) / np.diff(times)
        assert speeds[30:-30].min() > 0.05
        low = tool[tool[:, 2] < tool[at_object, 2] + 0.038]
        assert np.abs(low[:, :2] - tool[at_object, :2]).max() < 2e-4


@pytest.mark.parametrize(("length", "lowest", "highest"), [(0.18, 0.165, 0.185), (0.06, 0, 0.155)])
def test_a_bar_that_may_run_on_under_something_is_given_room_to_hang(length, lowest, highest):
    """It is held 20 mm from its end. The block lies on the long bar, and apart from the short."""
    items = [block(size=(0.02, length, 0.03)), block()]
    places = Pose.from_rpy((0, length / 2 - 0.1, 0.015)), Pose.from_rpy((0, 0, 0.05))
    with closing(World(CELL, 0, items, arrange=placing(*places))) as world:
        devices = SimulatedDevices(world, CELL.parent_from_camera)
        heights = map_workspace(devices.capture(), CELL.workspace)
        end = world.bodies[0].pose @ Pose.from_rpy((0, 0.02 - length / 2, 0.01), (np.pi, 0, 0))
        motion = Motion(CELL, devices, devices)
        motion.collisions.observe(heights)
        plan = plan_first_reachable([Grasp(end, 0.05, 1, 0.02)], heights, motion)
    assert lowest < tool_path(plan.carry)[1][-1, 2] - CELL.bin.min[2] < highest


def test_a_slow_cell_rounds_its_corner_too(scene):
    """Its free move cruises at the tool's limit, so the approach cannot simply be added to it."""
    _, devices = scene
    cell = load_cell(planner="embedded", mount="fixed", speed={})
    motion, above = (
        Motion(cell, devices, devices),
        Pose.from_rpy((0.2, 0.1, -0.05)) @ CELL.views[0].pose,
    )
    free = motion.plan_free(devices.joints(), above, Hand(0.05))
    down = motion.plan_straight(free.end, above.advanced(0.1), Hand(0.05, touching=True))
    move = blend(free, down, 0.06, motion)
    motion.check(move, devices.joints())
    assert move.trajectory.duration < free.trajectory.duration + down.trajectory.duration - 0.5


def test_a_corner_that_begins_just_after_a_point_keeps_to_the_limits(scene):
    """Of two such points one is dropped, which bends the curve before the corner too."""
    _, devices = scene
    motion, joints = Motion(CELL, devices, devices), devices.joints()
    lower = CELL.views[0].pose.advanced(0.05)
    descent = motion.plan_straight(joints, lower, Hand(0.05, touching=True))
    half, wrist = 0.75 * descent.trajectory.duration + 5e-5, np.eye(6)[5]
    speed = 0.99999 * CELL.speed.acceleration * half
    angles = joints - np.outer([1, 0.5, 0], speed * half * wrist)
    turn = Trajectory(half * np.arange(3), angles, np.outer([0, speed, 0], wrist))
    move = blend(Move(turn, (Hand(0.05),)), descent, np.inf, motion)
    assert move.trajectory.peak_accelerations().max() <= CELL.speed.acceleration


@pytest.mark.parametrize(
    ("when", "reason"),
    [(0.3, "too fast"), (np.nan, "hands"), (-1, "hands"), (60, "hands"), (None, "pile")],
)
def test_the_gate_holds_each_part_of_a_blended_move_to_its_own_hand(planned, when, reason):
    plan, motion = planned
    path, free = plan.reach.trajectory, Hand(0.03)
    changes = [(when, replace(free, touching=True)) if when else (plan.reach.changes[0], free)]
    with pytest.raises(UnsafeTrajectoryError, match=reason):
        gate.check(path, motion.joints(), free, CELL, motion.collisions, changes)


@pytest.mark.parametrize(
    ("shift", "moved"), [(0, False), (0.001, False), (0.01, True), (0.2, True)]
)
def test_noise_is_not_motion_but_a_centimetre_is(scene, shift, moved):
    world, devices = scene
    (body,), before = world.bodies, devices.capture()
    place = body.center
    body.place(Pose.from_rpy((0, -shift, 0)) @ body.pose)
    assert has_moved(before, devices.capture(), place, 0.06, CELL.stillness) == moved


def test_something_without_depth_over_the_object_counts_as_motion(scene):
    world, devices = scene
    before = devices.capture()
    covered = with_depth(before, before.depth * (np.arange(640) < 270))
    assert has_moved(before, covered, world.bodies[0].center, 0.06, CELL.stillness)


def test_fingers_that_are_held_open_do_not_go_into_the_pile(planned):
    plan, motion = planned
    start = motion.joints().copy()
    motion.gripper = SimpleNamespace(opening=lambda: 0.085, open=lambda opening: None)
    with pytest.raises(ArmBlockedError, match="something in them"):
        execute(plan, motion)
    assert motion.joints() == pytest.approx(start)


def test_an_object_that_is_moved_after_its_image_is_looked_at_again(scene):
    world, devices = scene
    (body,), plans, record = world.bodies, [], SceneRecord()

    def meddle(plan):
        if not plans:
            body.place(Pose.from_rpy((0.03, 0.03, 0)) @ body.pose)
        plans.append(plan)

    sight = DirectSight(devices, detector_of(CELL))
    Trial(Motion(CELL, devices, devices), sight, devices, devices.clock, record, meddle).run(0)
    assert len(plans) == 2
    assert [attempt.verdict.success for attempt, _ in record.attempts] == [True]
