"""The cell, the pile and the hand as the bodies of a planning scene."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from scipy.ndimage import maximum_filter

from grasp_core.cell import Cell
from grasp_core.pose import Array, Pose
from grasp_core.protocols import Hand
from grasp_core.shapes import Shape
from grasp_execution.collisions import FIXTURE_MARGIN_M, wrist_links
from grasp_execution.planners.moveit.configuration import Configuration
from grasp_execution.planners.moveit.requests import Body, Solid

# OMPL pulls its paths tight around obstacles, and checks them less finely than the gate does.
_SLACK_M = 0.003
_PILE_STRIDE = 2  # cells of the gate's pile along each side of one column
_PILE_LEVEL_M = 0.005


def scene_bodies(cell: Cell, config: Configuration, pile: Array, hand: Hand) -> dict[str, Body]:
    """The gripper is a body too, so that it counts whether a user's URDF has it or not."""
    tool_from_flange, housing = cell.flange_from_tool.inverse(), cell.camera.housing
    on_flange = [(tool_from_flange @ shape.pose, shape) for shape in cell.attachments]
    fixtures = [(shape.pose, shape) for shape in cell.fixtures]
    if cell.mount == "wrist":
        on_flange.append((tool_from_flange @ cell.parent_from_camera @ housing.pose, housing))
    else:
        fixtures.append((cell.parent_from_camera @ housing.pose, housing))
    held = [(Pose.identity(), Shape(sphere=cell.held.radius))] if hand.carrying else []

    fixed, flange = config.fixed_links, config.flange_links
    in_pile = ("gripper", *flange) if hand.touching else ()
    return {
        "table": Body(_solids([(cell.table.shape.pose, cell.table.shape)]), fixed),
        "fixtures": Body(_solids(fixtures, FIXTURE_MARGIN_M + _SLACK_M), fixed),
        "pile": Body(_columns(pile, cell.workspace.min[2]), (*fixed, *in_pile)),
        "gripper": Body(_solids(cell.gripper_model.shapes_at(hand.opening)), flange, carried=True),
        "attachments": Body(_solids(on_flange), flange, carried=True),
        "held": Body(_solids(held), (*flange, *wrist_links(cell)), carried=True),
    }


def _solids(placed: Iterable[tuple[Pose, Shape]], margin: float = 0.0) -> tuple[Solid, ...]:
    solids = []
    for pose, shape in placed:
        x, y, z = (shape.half_extents + margin).tolist()
        sizes = {"box": (2 * x, 2 * y, 2 * z), "sphere": (x,), "cylinder": (2 * z, x)}
        kind = "cylinder" if shape.capsule else shape.kind  # MoveIt has no capsule
        solids.append(Solid(kind, sizes[kind], tuple(pose.position), tuple(pose.quaternion)))
    return tuple(solids)


def _columns(pile: Array, floor: float) -> tuple[Solid, ...]:
    """Boxes that contain the surface `pile` (rows, columns, 3) and all beneath it.

    A mesh would be hollow, and let a link that is wholly inside it pass.
    """
    xs, ys, heights = pile[0, :, 0], pile[:, 0, 1], pile[..., 2] - floor
    highest = maximum_filter(heights, _PILE_STRIDE + 1, mode="nearest", origin=-(_PILE_STRIDE // 2))
    levels = np.ceil(highest[:-1:_PILE_STRIDE, :-1:_PILE_STRIDE] / _PILE_LEVEL_M)
    xs, ys = (np.append(edges[:-1:_PILE_STRIDE], edges[-1]) for edges in (xs, ys))
    boxes = []
    for row, line in enumerate(levels.tolist()):
        last = 0
        for level, run in groupby(line):  # neighbours of one height make one box
            first, last = last, last + len(list(run))
            if level > 0:
                low = np.array([xs[first], ys[row], floor])
                high = np.array([xs[last], ys[row + 1], floor + level * _PILE_LEVEL_M])
                size, center = high - low + 2 * _SLACK_M, (low + high) / 2
                boxes.append(Solid("box", tuple(size.tolist()), tuple(center.tolist())))
    return tuple(boxes)
