"""Two moves as one, with the corner between them rounded: the second begins as the first ends."""

import numpy as np

from grasp_core.trajectory import Trajectory
from grasp_execution import gate
from grasp_execution.motion import Motion, Move

# Of the straight move and of the free one, so that their accelerations and speeds fit together.
_STRETCHES = ((1.0, 1.0), (1.0, 1.03), (1.1, 1.0), (1.0, 1.08), (1.2, 1.0), (1.0, 1.15))
_MAX_SHARE = 0.75  # of either move
_MIN_GAIN_S = 0.02
_MIN_STEP_S = 1e-4


def blend(first: Move, second: Move, room: float, motion: Motion) -> Move:
    """One of the two is a straight move among the objects, and its line is kept but for `room`
    metres at the corner. The corner passes the checks of the other, or else the arm stops there."""
    lifting = first.hands[-1].touching
    straight, free = (first, second) if lifting else (second, first)
    longest = _MAX_SHARE * min(first.trajectory.duration, second.trajectory.duration)
    span = min(_time_within(straight, room, lifting, motion), longest)
    unblended = first.trajectory.duration + second.trajectory.duration
    for of_straight, of_free in _STRETCHES:
        slower, overlap = [straight.slowed(of_straight), free.slowed(of_free)], of_straight * span
        before, after = slower if lifting else reversed(slower)
        move, end = _overlapped(before, after, overlap), before.trajectory.duration
        if move.trajectory.duration > unblended - _MIN_GAIN_S:
            continue
        corner = move.trajectory.between(end - overlap, end)
        hand = free.hands[0 if lifting else -1]
        gentle = move.trajectory.peak_accelerations().max() <= motion.cell.speed.acceleration
        if gentle and not gate.violation(corner, hand, motion.cell, motion.collisions):
            return move
    return _overlapped(first, second, 0)


def _time_within(move: Move, room: float, at_end: bool, motion: Motion) -> float:
    """How long the tool is that near to one end of a move."""
    path = move.trajectory
    times = np.linspace(0, path.duration, 60)
    tool = motion.cell.base_from_tool(path.spline(times[::-1] if at_end else times))[:, :3, 3]
    near = np.logical_and.accumulate(np.linalg.norm(tool - tool[0], axis=1) <= room)
    return float(times[near].max(initial=0))


def _overlapped(first: Move, second: Move, overlap: float) -> Move:
    a, b = first.trajectory, second.trajectory
    start = a.duration - overlap
    times = np.sort(np.concatenate([a.times, b.times + start]))
    times = times[np.diff(times, append=np.inf) > _MIN_STEP_S]
    times[0] = 0
    in_a, in_b = times.clip(max=a.duration), (times - start).clip(0, b.duration)
    trajectory = Trajectory(
        times,
        a.spline(in_a) + b.spline(in_b) - b.positions[0],
        a.spline(in_a, 1) + b.spline(in_b, 1),
    )
    change = start if first.hands[-1].touching else a.duration
    changes = (*first.changes, change, *(start + time for time in second.changes))
    return Move(trajectory, first.hands + second.hands, changes)
