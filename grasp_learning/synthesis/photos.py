"""A camera's own pictures of a scene, and their files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from grasp_core.pose import Array, Pose
from grasp_core.writing import write_atomically
from grasp_learning.data import photo_labels
from grasp_learning.synthesis import appearance, darkroom
from grasp_sim.bodies import Body
from grasp_sim.d435 import INTRINSICS
from grasp_sim.world import World

_AIM_M = 0.06


@dataclass(frozen=True)
class Shot:
    rgb: Array
    depth_mm: Array
    base_from_camera: Pose
    masks: dict[Body, Array]  # the pixels of each subject that shows

    def pose_of(self, body: Body) -> Pose:
        return self.base_from_camera.inverse() @ body.pose

    def shown(self, body: Body, points: Array) -> float:
        """The share of points (n, 3), in the body's frame, whose pixels show that body."""
        u, v = np.rint(INTRINSICS.project(self.pose_of(body).apply(points))).astype(int).T
        inside = (u >= 0) & (u < INTRINSICS.width) & (v >= 0) & (v < INTRINSICS.height)
        return round(float(self.masks[body][v[inside], u[inside]].sum()) / len(points), 3)


def shoot(
    world: World, subjects: list[Body], distances: tuple[float, float], wild: bool, rng: Generator
) -> Shot:
    """From a new place, in new light. All but the subjects get new paint and marks."""
    appearance.repaint(world, rng)
    pose, (rgb, depth, geoms) = appearance.render_from_anywhere(world, rng, distances, _AIM_M)
    owners = world.owners(geoms)
    masks = {body: owners == world.bodies.index(body) + 1 for body in subjects}
    plain = np.array([False, *(body not in masks for body in world.bodies)])
    rgb = darkroom.mark(rgb, owners == 0, wild, rng)
    rgb = darkroom.mark(rgb, plain[owners], False, rng)
    rgb, depth_mm = world.measure(rgb, depth, geoms)
    shown = {body: mask for body, mask in masks.items() if mask.any()}
    return Shot(darkroom.light(rgb, depth, rng), depth_mm, pose, shown)


def write(shot: Shot, folder: Path, number: int, **labels: object) -> None:
    """The labels come last, so that an interrupted run leaves none without its images."""
    image, depth = f"{number:06d}.jpg", f"{number:06d}.depth.png"
    Image.fromarray(shot.rgb).save(folder / image, quality=92)
    Image.fromarray(shot.depth_mm).save(folder / depth, compress_level=1)
    facts = {"image": image, "depth": depth, "intrinsics": INTRINSICS, **labels}
    text = photo_labels.PhotoLabels.model_validate(facts).model_dump_json(exclude_none=True)
    write_atomically(folder / f"{number:06d}{photo_labels.SUFFIX}", text.encode())
