"""One pick: from a grasp in the base frame to an object in the bin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile

import numpy as np
from scipy.spatial.transform import Rotation

from grasp_core.cell import Cell
from grasp_core.errors import ArmBlockedError, UnreachableError, UnsafeTrajectoryError
from grasp_core.grasp import Grasp
from grasp_core.height_map import HeightMap
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Hand
from grasp_execution.blending import blend
from grasp_execution.gate import START_TOLERANCE_RAD
from grasp_execution.motion import Motion, Move
from grasp_execution.stopwatch import Phase

_MIN_APPROACH_M = 0.06
_MAX_APPROACH_M = 0.25
_STRAIGHT_M = 0.04  # the end of the approach is never rounded
_CLEARANCE_M = 0.02  # over the pile and the bin's rim
_RELEASE_M = 0.012  # the fingers let go this much wider than they came
_OPENING_TOLERANCE_M = 0.002
_JAMMED_M = 0.01
_MAX_OBJECT_M = 0.2
_MAX_FALL_M = 0.14
_EQUAL_SCORE = 0.04
_TRACE_STEP_M = 0.004
_BREAK_M = 0.012
_THINNEST_M = 0.025  # of what is stacked
_SUPPORT_SAMPLES = 60  # about 10 cm², which is more than an edge's blur
_SUPPORT_DOUBT_M = 0.06  # what seems to carry an object may only stand beside it
_MAX_TRIES = 20
_HALF_TURN = Pose.from_rpy(rpy=(0, 0, np.pi))


class Outcome(StrEnum):
    """The executor's own verdict, from gripper feedback."""

    RELEASED = "released"
    EMPTY = "empty"
    DROPPED = "dropped"
    FAULT = "fault"


@dataclass(frozen=True)
class Pick:
    """Every motion is planned before the first begins, so the arm never strands an object."""

    grasp: Grasp
    reach: Move  # ends with the straight approach
    carry: Move  # lifts, and ends with the lowering into the bin
    retreat: Move  # the lift alone, for fingers that have closed on nothing

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.reach, self.carry


def execute(
    pick: Pick, motion: Motion, done: Callable[[Phase], None] = lambda phase: None
) -> Outcome:
    gripper = motion.gripper
    if abs(gripper.opening() - pick.grasp.opening) > _OPENING_TOLERANCE_M:
        gripper.open(pick.grasp.opening)
    if abs(gripper.opening() - pick.grasp.opening) > _JAMMED_M:
        raise ArmBlockedError("The fingers cannot reach the grasp's opening. Is something in them?")
    motion.run(pick.reach)
    done(Phase.REACH)
    gripper.close()
    done(Phase.CLOSE)
    if np.abs(motion.joints() - pick.reach.end).max() > START_TOLERANCE_RAD:
        raise ArmBlockedError("The closing fingers jammed, and pushed the arm off its place.")
    if not gripper.holding():
        gripper.open(pick.grasp.opening)
        motion.run(pick.retreat)
        done(Phase.CARRY)
        return Outcome.EMPTY
    motion.run(pick.carry)
    done(Phase.CARRY)
    if not gripper.holding():
        return Outcome.DROPPED
    wide = max(pick.grasp.opening, gripper.opening()) + _RELEASE_M
    gripper.open(min(wide, motion.cell.gripper_model.max_opening))
    done(Phase.RELEASE)
    return Outcome.RELEASED


def plan_first_reachable(grasps: Sequence[Grasp], heights: HeightMap, motion: Motion) -> Pick:
    """Raises UnreachableError, with the best grasp's reason, when none can be picked."""
    reasons = []
    for grasp in _gentle_first(grasps, heights, motion.cell)[:_MAX_TRIES]:
        for turned in _both_ways(grasp, motion.cell.views[0].pose):
            try:
                return _plan(turned, heights, motion)
            except (UnreachableError, UnsafeTrajectoryError) as error:
                reasons.append(str(error))
    raise UnreachableError(reasons[0] if reasons else "There is no grasp.")


def _gentle_first(grasps: Sequence[Grasp], heights: HeightMap, cell: Cell) -> list[Grasp]:
    """Of the best, those at the end of something long come last. It may hang down, so it is
    released from high up."""

    def falls_far(grasp: Grasp) -> bool:
        standing = grasp.pose.position[2] - cell.workspace.min[2]
        return _lengths_beyond(grasp, heights)[0] + _CLEARANCE_M - standing > _MAX_FALL_M

    if cell.gripper_model.cup:
        return list(grasps)
    best = list(takewhile(lambda it: it.score >= grasps[0].score - _EQUAL_SCORE, grasps))
    return sorted(best, key=falls_far) + list(grasps[len(best) :])


def _both_ways(grasp: Grasp, view: Pose) -> list[Grasp]:
    """A parallel gripper can take a grasp either way round. The smaller turn comes first."""
    both = [grasp, replace(grasp, pose=grasp.pose @ _HALF_TURN)]
    return sorted(both, key=lambda each: view.angle_to(each.pose))


def _plan(grasp: Grasp, heights: HeightMap, motion: Motion) -> Pick:
    cell, pile_top = motion.cell, motion.collisions.pile_top
    tool, drop = cell.gripper_model.tool_pose(grasp), cell.drop.pose
    if grasp.reach > cell.held.radius:
        raise UnreachableError(
            f"The object reaches {grasp.reach:.2f} m from the tool, beyond the cell's held.radius."
        )
    open_hand = Hand(grasp.opening)
    in_pile = replace(open_hand, touching=True)

    # The straight approach begins with the fingertips above the whole pile.
    rise = pile_top + _CLEARANCE_M + cell.gripper_model.face.length - tool.position[2]
    descent = max(-tool.rotation[2, 2], 1e-3)
    before = tool.advanced(-float(np.clip(rise / descent, _MIN_APPROACH_M, _MAX_APPROACH_M)))
    # The object may reach down to the table, or swing about the pads until its far end is lowest.
    # The first stays above whatever the bin holds, and the second above its floor.
    standing = _standing(tool, heights, cell)
    swung = 0 if cell.gripper_model.cup else _swing(grasp, heights, standing)
    hanging = max(standing, swung, cell.held.radius)
    carry_height = max(pile_top, cell.bin.max[2]) + hanging + _CLEARANCE_M
    lowest = max(cell.bin.max[2] + standing, cell.bin.min[2] + swung + _CLEARANCE_M)
    drop = _at_height(drop, max(drop.position[2], lowest))

    raised = _upright(tool) if cell.gripper_model.cup else tool  # a cup holds little shear

    reach = motion.plan_free(motion.joints(), before, open_hand)
    approach = motion.plan_straight(reach.end, tool, in_pile)
    lift = motion.plan_straight(approach.end, _at_height(raised, carry_height), in_pile)
    over_bin = _at_height(drop, max(carry_height, drop.position[2]))
    carry = motion.plan_free(lift.end, over_bin, replace(open_hand, carrying=True))
    lower = motion.plan_straight(
        carry.end, drop, Hand(cell.gripper_model.max_opening, touching=True)
    )

    # Each corner is rounded only where the fingertips, or the object, are clear of everything.
    approach_m = float(np.linalg.norm(before.position - tool.position))
    reach = blend(reach, approach, approach_m - _STRAIGHT_M, motion)
    carry = blend(lift, carry, carry_height - pile_top - hanging - _CLEARANCE_M / 4, motion)
    carry = blend(carry, lower, carry_height - cell.bin.max[2] - max(standing, swung), motion)
    for move in (reach, carry):  # joining moves shifts their points a little
        motion.check(move, move.trajectory.positions[0])
    return Pick(grasp, reach, carry, lift)


def _standing(tool: Pose, heights: HeightMap, cell: Cell) -> float:
    """How far the object may reach down. That is to the table, unless the cell says that objects
    are lower, and something near it is high enough to be carrying it."""
    height = tool.position[2] - cell.workspace.min[2]
    if cell.held.height is None:
        return height
    ticks = np.arange(-cell.held.radius, cell.held.radius, _TRACE_STEP_M)
    near = heights.sample(
        heights.surface, tool.position[:2] + np.dstack(np.meshgrid(ticks, ticks)), 0
    )
    lower = np.sort(near[near < height - _THINNEST_M], axis=None)[::-1]
    support = lower[_SUPPORT_SAMPLES] if len(lower) > _SUPPORT_SAMPLES else 0
    return min(height, max(cell.held.height, height - support + _SUPPORT_DOUBT_M))


def _swing(grasp: Grasp, heights: HeightMap, standing: float) -> float:
    """How far the object may hang. What may be hidden gets as much room as a gentle fall allows."""
    seen, possible = _lengths_beyond(grasp, heights)
    return max(seen, min(possible, standing + _MAX_FALL_M - _CLEARANCE_M))


def _lengths_beyond(grasp: Grasp, heights: HeightMap) -> tuple[float, float]:
    """How far the grasped object's surface runs on, unbroken, to either side of the pads; and how
    far the object may go, under whatever is higher."""
    along = np.arange(0, _MAX_OBJECT_M, _TRACE_STEP_M)
    across = np.linspace(-0.5, 0.5, 5) * grasp.width
    points = np.stack(np.meshgrid(across, [*along, *-along], [0]), axis=-1)[:, :, 0]
    ridge = heights.sample(heights.surface, grasp.pose.apply(points)[..., :2], 0).max(axis=1)
    ridge = ridge.reshape(2, -1)

    def up_to_break(steps: Array) -> float:
        ends = (ridge[:, 1:] == 0) | (steps > _BREAK_M)
        return float((~np.logical_or.accumulate(ends, axis=1)).sum(axis=1).max()) * _TRACE_STEP_M

    drops = np.minimum.accumulate(ridge, axis=1)[:, :-1] - ridge[:, 1:]
    return up_to_break(np.abs(np.diff(ridge))), up_to_break(drops)


def _upright(tool: Pose) -> Pose:
    """After the least turn that points it straight down."""
    turn, *_ = Rotation.align_vectors([(0, 0, -1)], [tool.rotation[:, 2]])
    return Pose(turn.as_matrix() @ tool.rotation, tool.position)


def _at_height(pose: Pose, height: float) -> Pose:
    return Pose(pose.rotation, np.array([*pose.position[:2], height]))
