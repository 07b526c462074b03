"""One pick: from a grasp in the base frame to an object in the bin."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from grasp_core.errors import UnreachableError
from grasp_core.grasp import Grasp
from grasp_core.pose import Pose
from grasp_core.protocols import Hand
from grasp_execution.collisions import HELD_RADIUS_M
from grasp_execution.motion import Motion, Move

_MIN_APPROACH_M = 0.06
_MAX_APPROACH_M = 0.25
_CLEARANCE_M = 0.02  # over the pile and the bin's rim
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
    reach: Move
    approach: Move
    lift: Move
    carry: Move
    lower: Move


def execute(pick: Pick, motion: Motion) -> Outcome:
    gripper = motion.gripper
    gripper.move(pick.grasp.opening)
    motion.run(pick.reach)
    motion.run(pick.approach)
    gripper.move(0.0)
    if not gripper.holding():
        gripper.move(pick.grasp.opening)
        motion.run(pick.lift)
        return Outcome.EMPTY
    for move in (pick.lift, pick.carry, pick.lower):
        motion.run(move)
        if not gripper.holding():
            return Outcome.DROPPED
    gripper.move(motion.cell.gripper_model.max_opening)
    return Outcome.RELEASED


def plan_first_reachable(grasps: Iterable[Grasp], motion: Motion) -> Pick:
    """Raises UnreachableError, with the best grasp's reason, when none can be picked."""
    reasons = []
    for _, grasp in zip(range(_MAX_TRIES), grasps, strict=False):
        for turned in _both_ways(grasp, motion.cell.views[0].pose):
            try:
                return _plan(turned, motion)
            except UnreachableError as error:
                reasons.append(str(error))
    raise UnreachableError(reasons[0] if reasons else "There is no grasp.")


def _both_ways(grasp: Grasp, view: Pose) -> list[Grasp]:
    """A parallel gripper can take a grasp either way round. The smaller turn comes first."""
    both = [grasp, replace(grasp, pose=grasp.pose @ _HALF_TURN)]
    return sorted(both, key=lambda each: view.angle_to(each.pose))


def _plan(grasp: Grasp, motion: Motion) -> Pick:
    cell, pile_top = motion.cell, motion.collisions.pile_top
    tool, drop = cell.gripper_model.tool_pose(grasp), cell.drop.pose
    open_hand = Hand(grasp.opening)
    in_pile = replace(open_hand, touching=True)

    # The straight approach begins with the fingertips above the whole pile.
    rise = pile_top + _CLEARANCE_M + cell.gripper_model.pad.length - tool.position[2]
    descent = max(-tool.rotation[2, 2], 1e-3)
    before = tool.advanced(-float(np.clip(rise / descent, _MIN_APPROACH_M, _MAX_APPROACH_M)))
    carry_height = max(pile_top, cell.bin.max[2], tool.position[2]) + HELD_RADIUS_M + _CLEARANCE_M

    reach = motion.plan_free(motion.joints(), before, open_hand)
    approach = motion.plan_straight(reach.end, tool, in_pile)
    lift = motion.plan_straight(approach.end, _at_height(tool, carry_height), in_pile)
    over_bin = _at_height(drop, max(carry_height, drop.position[2]))
    carry = motion.plan_free(lift.end, over_bin, replace(open_hand, carrying=True))
    lower = motion.plan_straight(carry.end, drop, Hand(cell.gripper_model.max_opening))
    return Pick(grasp, reach, approach, lift, carry, lower)


def _at_height(pose: Pose, height: float) -> Pose:
    return Pose(pose.rotation, np.array([*pose.position[:2], height]))
