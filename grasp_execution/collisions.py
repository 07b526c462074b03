"""The executor's own collision model: the cell file, plus the pile as the camera last saw it."""

import cv2
import mujoco
import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import FaultError
from grasp_core.height_map import MAX_HEIGHT_M, HeightMap
from grasp_core.pose import Array
from grasp_core.protocols import Hand
from grasp_core.shapes import Shape
from grasp_execution.model import Part, add_shape, cell_spec, joint_addresses

FIXTURE_MARGIN_M = 0.01

_CHECK_STEP_M = 0.005  # no part of the robot moves further than this between two checks
_PILE_CELL_M = 0.01


class Collisions:
    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        low, size = np.array(cell.workspace.min), cell.workspace.size
        columns, rows = np.ceil(size[:2] / _PILE_CELL_M).astype(int) + 1
        self._pile_points = np.dstack(
            np.meshgrid(
                low[0] + np.linspace(0, size[0], columns), low[1] + np.linspace(0, size[1], rows)
            )
        )

        spec = cell_spec(cell, cell.parent_from_camera, FIXTURE_MARGIN_M)
        # MuJoCo would skip whatever is on the flange against the link before the last joint.
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_FILTERPARENT
        spec.add_hfield(
            name="pile",
            size=[size[0] / 2, size[1] / 2, MAX_HEIGHT_M, 0.01],
            nrow=int(rows),
            ncol=int(columns),
            userdata=np.zeros(rows * columns),
        )
        spec.worldbody.add_geom(
            name="pile",
            type=mujoco.mjtGeom.mjGEOM_HFIELD,
            hfieldname="pile",
            pos=[*cell.workspace.center[:2], low[2]],
            contype=Part.NOTHING,
            conaffinity=Part.MOVING,
        )
        held = Shape(sphere=cell.held.radius)
        add_shape(spec.body("tool"), held, Part.OBJECT, Part.ARM, name="held")
        for link in wrist_links(cell):
            spec.add_exclude(bodyname1="tool", bodyname2=link)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._arm = joint_addresses(self._model, cell.arm_model.joint_names)
        self._fingers = joint_addresses(self._model, cell.gripper_model.joint_names)
        self._reach = _reach_of_joints(self._model, cell)
        self.forget_pile()

    @property
    def pile(self) -> Array:
        """The base-frame corners (rows, columns, 3) of the surface that covers the pile."""
        heights = self._model.hfield_data.reshape(self._pile_points.shape[:2]) * MAX_HEIGHT_M
        return np.dstack([self._pile_points, self._cell.workspace.min[2] + heights])

    @property
    def pile_top(self) -> float:
        """The base-frame height of the highest thing in the workspace."""
        return self._cell.workspace.min[2] + float(self._model.hfield_data.max()) * MAX_HEIGHT_M

    def forget_pile(self) -> None:
        """Until the next look, the whole workspace counts as full."""
        self._model.hfield_data[:] = min(1.0, self._cell.workspace.size[2] / MAX_HEIGHT_M)

    def observe(self, heights: HeightMap) -> None:
        # Each vertex takes the highest cell around it, so the coarse surface covers the fine one.
        reach = 2 * round(_PILE_CELL_M / heights.cell) + 1
        highest = cv2.dilate(heights.ceiling, np.ones((reach, reach), np.uint8))
        coarse = heights.sample(highest, self._pile_points, MAX_HEIGHT_M)
        self._model.hfield_data[:] = np.fmin(coarse.ravel() / MAX_HEIGHT_M, 1)

    def first_hit(self, path: Array, hand: Hand) -> str | None:
        """What collides first along the straight joint moves through `path` (n, 6), if anything."""
        if not (np.isfinite(path).all() and np.isfinite(hand.opening)):  # NaN crashes MuJoCo
            raise FaultError("The arm's or the gripper's position is not a finite number.")
        model, data = self._model, self._data
        data.qpos[self._fingers] = self._cell.gripper_model.position_at(hand.opening)
        held = model.geom("held")
        held.contype, held.conaffinity = (Part.OBJECT, Part.ARM) if hand.carrying else (0, 0)
        model.geom("pile").conaffinity = Part.MOVING & ~(Part.FINGER if hand.touching else 0)
        for joints in self._spaced(path):
            data.qpos[self._arm] = joints
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            if data.ncon:
                return " and ".join(self._name(geom) for geom in data.contact.geom[0])
        return None

    def _spaced(self, path: Array) -> Array:
        """Every point of `path`, since it may turn back at any, and enough points between them."""
        travel = np.abs(np.diff(path, axis=0)) @ self._reach
        stops = np.concatenate([[0], np.cumsum(np.ceil(travel / _CHECK_STEP_M).clip(min=1))])
        steps = np.arange(stops[-1] + 1)
        return np.column_stack([np.interp(steps, stops, angles) for angles in path.T])

    def _name(self, geom: int) -> str:
        body = self._model.geom_bodyid[geom]
        return self._model.geom(geom).name or (self._model.body(body).name if body else "a fixture")


def wrist_links(cell: Cell) -> list[str]:
    """The links past the fourth joint. The room kept around a short tool overlaps them."""
    links = cell.arm_model.links
    fourth = [index for index, link in enumerate(links) if link.joint][3]
    return [link.name for link in links[fourth:]]


def _reach_of_joints(model: mujoco.MjModel, cell: Cell) -> Array:
    """For each joint, a bound on how far a radian of it moves any point of the robot."""
    reach = np.zeros(model.nbody)
    extents = np.linalg.norm(model.geom_pos, axis=1) + model.geom_rbound
    np.maximum.at(reach, model.geom_bodyid, extents)
    reach[model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE]] += (
        cell.gripper_model.closed
    )
    for body in range(model.nbody - 1, 0, -1):  # children come after their parents
        parent = model.body_parentid[body]
        reach[parent] = max(reach[parent], reach[body] + np.linalg.norm(model.body_pos[body]))
    return reach[[model.joint(name).bodyid[0] for name in cell.arm_model.joint_names]]
