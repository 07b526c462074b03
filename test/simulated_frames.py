"""Frames of simulated scenes, with the truth beside them."""

from contextlib import closing
from functools import cache

from grasp_core import Frame
from grasp_core.cell import load_cell
from grasp_sim.devices import SimulatedDevices
from grasp_sim.objects import load_designs
from grasp_sim.world import World


def captured(scene=0, items=None, arrange=None, **keys):
    """The cell, a frame from its first view, and each body with its pose in the base frame."""
    cell = load_cell(seed=500, **keys)
    with closing(World(cell, scene, items, **({"arrange": arrange} if arrange else {}))) as world:
        frame = SimulatedDevices(world, cell.parent_from_camera).capture()
        return cell, frame, [(body.item, body.pose) for body in world.bodies]


def placing(*poses):
    """An arrangement that puts each body at its pose, counted from the middle of the table."""

    def arrange(stage):
        for body, pose in zip(stage.bodies, poses, strict=True):
            body.place(type(pose)(pose.rotation, stage.middle + pose.position))

    return arrange


def with_depth(frame, depth):
    return Frame(frame.rgb, depth, frame.intrinsics, frame.base_from_camera)


@cache
def pipes():
    return {it.item.name: it.describe() for it in load_designs("pipes", 1)}
