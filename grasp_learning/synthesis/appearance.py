"""Random viewpoints, light, paint and print, so that a network learns none of the simulator's."""

import colorsys

import cv2
import mujoco
import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array, Pose
from grasp_execution.model import placed
from grasp_sim.world import World

_DISTANCE_M = (0.5, 0.95)
_TILT_RAD = np.radians(14)  # the deviation of the camera from straight above
_MAX_TILT_RAD = np.radians(45)
_AIM_M = 0.03
_MIN_CLEAR_M = 0.12


def render_from_anywhere(
    world: World, rng: Generator, distances: tuple[float, float] = _DISTANCE_M, aim: float = _AIM_M
) -> tuple[Pose, tuple[Array, Array, Array]]:
    """`base_from_camera` and its rendering. `aim` is the deviation from the workspace's middle."""
    while True:  # until the camera is not right behind the arm
        base_from_camera = _move_camera(world, rng, distances, aim)
        rendering = world.prepare_camera().render(world.data)
        if np.median(rendering[1][::4, ::4]) > _MIN_CLEAR_M:
            return base_from_camera, rendering


def _move_camera(world: World, rng: Generator, distances: tuple[float, float], off: float) -> Pose:
    """Aims a fixed camera at the workspace from a new place, which it returns."""
    workspace = world.cell.workspace
    aim = (*(workspace.center[:2] + rng.normal(0, off, 2)), workspace.min[2])
    tilt = min(abs(rng.normal(0, _TILT_RAD)), _MAX_TILT_RAD)
    bearing, roll = rng.uniform(0, 2 * np.pi, 2)
    looking = Pose.from_rpy(aim, (np.pi - tilt, 0, bearing)) @ Pose.from_rpy(rpy=(0, 0, roll))
    base_from_camera = looking.advanced(-rng.uniform(*distances))
    camera, place = world.model.body("camera"), placed(base_from_camera)
    camera.pos, camera.quat = place["pos"], place["quat"]
    camera.sameframe = 0
    # Its housing may now be where the arm is, and must not spoil the grasps that are tried.
    world.model.geom_conaffinity[world.model.geom_bodyid == camera.id] = 0
    # The kinematics of a sleeping world leave fixed bodies where they were.
    flags = world.model.opt.enableflags
    world.model.opt.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)
    mujoco.mj_kinematics(world.model, world.data)
    mujoco.mj_camlight(world.model, world.data)
    world.model.opt.enableflags = flags
    return base_from_camera


def repaint(world: World, rng: Generator) -> None:
    model = world.model
    model.light_dir[0] = (*rng.uniform(-0.9, 0.9, 2), -1)
    model.light_diffuse[0] = rng.uniform(0.2, 0.6)
    model.vis.headlight.ambient = (rng.uniform(0.25, 0.5),) * 3
    model.geom("table").rgba[:3] = draw_color(rng, saturation=0.45)
    for body in (body for body in world.bodies if not body.item.skin):
        many_colored = len(body.geoms) < 10 and rng.random() < 0.5  # a ring has more parts
        model.geom_rgba[body.geoms, :3] = draw_color(rng)
        for geom in body.geoms[1:] if many_colored else ():
            model.geom_rgba[geom, :3] = draw_color(rng)
        model.geom_rgba[body.shiny_geoms, :3] = draw_color(rng, saturation=0.12, darkest=0.35)


def weather(rgb: Array, owners: Array, rng: Generator) -> Array:
    """Adds print and shadows to a picture. `owners` numbers each pixel's object from 1."""
    count = int(owners.max()) + 1
    strength = rng.uniform(0, 1, count) ** 2 * (rng.random(count) < 0.6)
    strength[0] *= 0.5
    patterns = np.stack([draw_pattern(rng, owners.shape) for _ in range(2)])
    which = rng.integers(2, size=count)[owners].astype(bool)[..., None]
    printed = rgb + strength[owners, None].astype(np.float32) * np.where(which, *patterns)

    cast = np.roll((owners > 0).astype(np.float32), rng.integers(-6, 7, 2), axis=(0, 1))
    shadow = cv2.GaussianBlur(cast, (0, 0), rng.uniform(1, 5)) * (owners == 0)
    return (printed * (1 - rng.uniform(0, 0.5) * shadow[..., None])).clip(0, 255).astype(np.uint8)


def draw_color(rng: Generator, saturation: float = 1, darkest: float = 0.1) -> tuple[float, ...]:
    return colorsys.hsv_to_rgb(rng.random(), rng.uniform(0, saturation), rng.uniform(darkest, 1))


def draw_pattern(rng: Generator, shape: tuple[int, ...]) -> Array:
    """Blotches, streaks or hard-edged patches, in levels of colour."""
    cells = (shape[0] // rng.integers(2, 30) + 1, shape[1] // rng.integers(2, 30) + 1)
    coarse = rng.normal(0, 35, (*cells, 1)) + rng.normal(0, 20, (*cells, 3))
    smooth = cv2.resize(coarse.astype(np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.round(smooth / 70) * 90 if rng.random() < 0.5 else smooth
