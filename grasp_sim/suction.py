"""A suction cup: a bounded pull, and only while its lip has a seal."""

import mujoco
import numpy as np

from grasp_core.gripper import Cup, GripperModel
from grasp_core.pose import Array
from grasp_execution.model import Part

_LIP_POINTS = 16
_BEAD_M = 0.002
# Soft by their impedance: with a longer time constant, a load creeps off the cup on a curve.
_SOFT = {"solref": [0.004, 1], "solimp": [0.7, 0.8, 0.001, 0.5, 2]}
_REACH_M = 0.004  # the vacuum draws the lip across a gap this wide
_WAVINESS_M = 0.0015  # of the surface under the lip, about its own plane
_MAX_TILT_RAD = np.radians(20)
_BEHIND_M = 0.01
_SPRING_N_M = 1000
_TRAVEL_M = 0.015


def add_suction_drive(spec: mujoco.MjSpec, gripper: GripperModel) -> None:
    """The pull acts through the cup's contacts, so shear and torque are held by friction alone."""
    assert gripper.cup
    body = spec.body(gripper.cup.link)
    body.add_site(name="cup", pos=gripper.cup.center)
    # A rigid disc would touch a curved object at one point. Soft beads around the lip wrap it.
    disc = body.geoms[-1]
    for x, y in _lip(gripper.cup)[::2]:
        body.add_geom(
            size=(_BEAD_M, 0, 0),
            pos=np.add(gripper.cup.center, (x, y, -_BEAD_M)),
            gap=_REACH_M,
            **{
                key: getattr(disc, key)
                for key in ("contype", "conaffinity", "priority", "friction")
            },
            **_SOFT,
        )
    disc.contype = Part.NOTHING
    body.add_joint(
        type=mujoco.mjtJoint.mjJNT_SLIDE,
        axis=(0, 0, 1),
        stiffness=_SPRING_N_M,
        damping=20,
        armature=0.1,
        limited=True,
        range=(-_TRAVEL_M, 0),
    )
    actuator = spec.add_actuator(target=body.name, trntype=mujoco.mjtTrn.mjTRN_BODY)
    actuator.set_to_adhesion(gain=gripper.force)
    actuator.ctrlrange = (0, 1)


class Suction:
    speed, still, arrived, strength = 0.0, True, False, 1.0

    def __init__(self, gripper: GripperModel, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._gripper, self._model, self._data = gripper, model, data
        self.position = 0.0  # the valve's

    @property
    def holding(self) -> bool:
        return bool(self._data.ctrl[-1])

    def command(self, position: float) -> None:
        self.position = self._gripper.closed if position > self._gripper.closed / 2 else 0.0

    def update(self) -> None:
        assert self._gripper.cup
        self._data.ctrl[-1] = self.position > 0 and _sealed(
            self._model, self._data, self._gripper.cup
        )


def _lip(cup: Cup) -> Array:
    angles = np.linspace(0, 2 * np.pi, _LIP_POINTS, endpoint=False)
    return cup.radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _sealed(model: mujoco.MjModel, data: mujoco.MjData, cup: Cup) -> bool:
    """Whether the whole lip lies on one nearly flat patch of one loose object."""
    face = data.site("cup")
    axes = face.xmat.reshape(3, 3)
    lip = _lip(cup)
    gaps, bodies, geom = [], set(), np.zeros(1, np.int32)
    for point in lip:
        start = face.xpos + axes @ (*point, -_BEHIND_M)
        own = model.site("cup").bodyid[0]
        distance = mujoco.mj_ray(model, data, start, axes[:, 2].copy(), None, True, own, geom)
        gaps.append(distance - _BEHIND_M)
        bodies.add(model.body(model.geom_bodyid[geom[0]]).name if distance >= 0 else "")
    if len(bodies) > 1 or not bodies.pop().startswith("item_"):
        return False
    plane = np.column_stack([lip, np.ones(_LIP_POINTS)])
    fit = np.linalg.lstsq(plane, gaps, rcond=None)[0]
    flat = np.abs(plane @ fit - gaps).max() <= _WAVINESS_M
    return bool(flat and np.hypot(*fit[:2]) <= np.tan(_MAX_TILT_RAD) and min(gaps) <= _REACH_M)
