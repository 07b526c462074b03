"""The simulated world as the mock devices see it: in real time, with a record of what was asked."""

import time
from collections import deque

import numpy as np

from grasp_core.grasp import Grasp
from grasp_core.links import as_pose
from grasp_core.pose import Pose
from grasp_core.trajectory import Trajectory
from grasp_execution.planners.ik import InverseKinematics
from grasp_sim.items import Item, Solid
from grasp_sim.world import World

CUBE_M = 0.04

_STEP_S = 0.004
_SERVO_LAG_S = 0.012
_AT_REST_RAD_S = 0.005
_FINGERS_STILL_S = 0.06
_CRAWL = 0.05  # of full speed
_OFF_THE_TABLE_M = 0.015


class Plant:
    def __init__(self, cell):
        self.cell = cell
        cubes = [Item(f"cube_{i}", 0.1, solids=(Solid(box=(CUBE_M,) * 3),)) for i in range(cell.n)]
        self.world = World(cell, 0, cubes)
        self.target = self.world.joints.copy()
        self.slider = 1.0  # the pendant's
        self.commands = []  # the name of everything that could move or switch something
        self.stopped_by = ""
        self.moved_at = 0.0
        self.clock = 0.0
        self._setpoint = self.target.copy()
        self._trajectory, self._progress = None, 0.0
        self._crawl_when_lifting = False
        self._fingers = (self.world.finger_position, 0.0)  # where and when they last moved

    def advance(self, duration):
        before = self.world.joints
        for _ in range(max(1, round(duration / _STEP_S))):
            self.clock += _STEP_S
            if self._trajectory:
                self._progress += _STEP_S * self.slider
                self.target = self._trajectory.spline(min(self._progress, self._end))
                if self._progress > self._end + 0.05:
                    self._trajectory = None
            self._setpoint += (self.target - self._setpoint) * _STEP_S / _SERVO_LAG_S
            self.world.data.ctrl[:-1] = self._setpoint
            self.world.wait(_STEP_S)
        if np.abs(self.world.joints - before).max() > _AT_REST_RAD_S * duration:
            self.moved_at = time.monotonic()
        position = self.world.finger_position
        if abs(position - self._fingers[0]) > self.cell.gripper_model.closed / 500:
            self._fingers = (position, self.clock)
        if self._crawl_when_lifting and self.lifting:
            self.slider = _CRAWL

    @property
    def following(self):
        return self._trajectory is not None

    def follow(self, trajectory):
        self._trajectory, self._progress, self._end = trajectory, 0.0, trajectory.duration
        self.stopped_by = ""

    def halt(self, cause):
        self._trajectory, self.target = None, self._setpoint.copy()
        self.stopped_by = self.stopped_by or cause

    def grip(self, position):
        next(self.world.grip(position), None)
        self._fingers = (self.world.finger_position, self.clock)

    @property
    def fingers_still(self):
        return self.clock - self._fingers[1] > _FINGERS_STILL_S

    @property
    def opening(self):
        return self.cell.gripper_model.opening_at(self.world.finger_position)

    @property
    def tool(self):
        return self.cell.base_from_tool(self.world.joints)[:3, 3]

    @property
    def lifting(self):
        """Whether the gripper has a cube off the table."""
        resting = self.cell.workspace.min[2] + CUBE_M / 2
        return self.world.holding and any(
            body.center[2] > resting + _OFF_THE_TABLE_M
            and np.linalg.norm(body.center - self.tool) < 1.5 * CUBE_M
            for body in self.world.bodies
        )

    def set_slider(self, fraction):
        self.slider, self._crawl_when_lifting = fraction, False

    def crawl_when_lifting(self):
        """Makes the lift last long enough for a fault to cut it short, however busy the machine."""
        self._crawl_when_lifting = True

    def reach_cube(self):
        """Puts the open gripper around the first cube, or the cup on it."""
        cube, gripper = self.world.bodies[0], self.cell.gripper_model
        side = cube.pose.rotation[:, np.abs(cube.pose.rotation[2]).argmin()]
        height = CUBE_M / 2 if gripper.cup else CUBE_M / 4 + gripper.face.length / 4
        yaw = np.arctan2(side[1], side[0]) % (np.pi / 2) - np.pi / 2
        pose = Pose.from_rpy(cube.center + np.array([0, 0, height]), (np.pi, 0, yaw))
        goal = gripper.tool_pose(Grasp(pose, CUBE_M, 1, CUBE_M))
        for back in (0.1, 0.05, 0):
            self._move_tool(goal.advanced(-back))

    def raise_tool(self):
        self._move_tool(as_pose(self.cell.base_from_tool(self.world.joints)).advanced(-0.06))

    def take_cube_away(self):
        self.world.bodies[0].put_away()

    def _move_tool(self, goal):
        start = self.world.joints.copy()
        path = np.array([start, InverseKinematics(self.cell).nearest(goal, start)])
        deque(self.world.follow(Trajectory(np.array([0, 1.5]), path, 0 * path)), maxlen=0)
        self.target, self._setpoint = path[1].copy(), path[1].copy()
