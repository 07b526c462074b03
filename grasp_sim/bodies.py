"""The loose objects of a running simulation. Only the layouts and the referee may use this."""

from itertools import product

import mujoco
import numpy as np

from grasp_core.pose import Array, Pose
from grasp_core.workpiece import CORNER_SIGNS
from grasp_sim.items import Item


class Body:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, index: int, item: Item) -> None:
        self._model, self._data = model, data
        self.item = item
        self.id = model.body(f"item_{index}").id
        own = np.flatnonzero(model.geom_bodyid == self.id)
        self.geoms, self.seen_geoms = (own[:-1], own[-1:]) if item.skin else (own, own)
        bare = [index for index, solid in enumerate(item.solids) if solid.shiny]
        self.shiny_geoms = self.seen_geoms if item.shiny else self.geoms[bare]
        self._joint = data.joint(model.body_jntadr[self.id])
        self.shelf = np.array([-5.0 - index, 0, 1])  # out of reach and out of sight
        self.put_away()

    @property
    def center(self) -> Array:
        """The centre of mass."""
        return self._data.xipos[self.id].copy()

    @property
    def pose(self) -> Pose:
        return Pose.from_quaternion(self._joint.qpos[:3], np.roll(self._joint.qpos[3:], -1))

    def moving(self) -> bool:
        velocity = np.abs(self._joint.qvel)
        return velocity[:3].max() > 0.001 or velocity[3:].max() > 0.04

    def place(self, pose: Pose) -> None:
        self._joint.qpos = (*pose.position, *np.roll(pose.quaternion, 1))
        self._model.body_gravcomp[self.id] = 0
        self._joint.qvel = 0
        self.wake()
        mujoco.mj_kinematics(self._model, self._data)

    def put_away(self) -> None:
        self.place(Pose(np.eye(3), self.shelf))
        self._model.body_gravcomp[self.id] = 1

    def wake(self) -> None:
        """MuJoCo stops computing a body at rest until something touches it or sets its speed."""
        self._joint.qvel[2] -= 1e-9

    def corners(self) -> Array:
        """(n, 3): the corners of a tight box around each of its parts."""
        boxes = self._model.geom_aabb[self.geoms]
        local = boxes[:, None, :3] + boxes[:, None, 3:] * CORNER_SIGNS
        rotations = self._data.geom_xmat[self.geoms].reshape(-1, 3, 3)
        corners = local @ rotations.transpose(0, 2, 1) + self._data.geom_xpos[self.geoms][:, None]
        return corners.reshape(-1, 3)

    def bounds(self) -> Array:
        """(2, 3): the lowest and highest corner of a box that holds the body."""
        corners = self.corners()
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def within(self, distance: float, other: "Body") -> bool:
        (low, high), (other_low, other_high) = self.bounds(), other.bounds()
        if (low > other_high + distance).any() or (other_low > high + distance).any():
            return False
        return any(
            mujoco.mj_geomDistance(self._model, self._data, mine, theirs, 2 * distance, None)
            < distance
            for mine, theirs in product(self.geoms, other.geoms)
        )
