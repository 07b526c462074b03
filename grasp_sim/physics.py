"""The simulated cell as a MuJoCo model: the cell's shapes, plus drives, contacts and objects."""

from collections.abc import Sequence
from typing import Any

import mujoco
from scipy.spatial import ConvexHull

from grasp_core.cell import Cell
from grasp_core.robot import FLANGE
from grasp_core.shapes import Shape
from grasp_execution.model import Part, add_shape, cell_spec
from grasp_sim.items import Item, Skin

TIME_STEP_S = 0.002
SERVO_LEAD_S = 0.02  # a joint's damping over its stiffness
TORSIONAL_FRICTION_M = 0.005
ROLLING_FRICTION_M = 0.0005
WALL_GAP_M = 0.2  # the longest object fits between the pile's walls in any orientation

_FULL_EFFORT_ERROR_RAD = 0.005
_ROTOR_INERTIA_PER_EFFORT_S2 = 0.01
_HIDDEN_GROUP = 3  # MuJoCo draws the geoms of groups 0 to 2
_STEEL = (0.72, 0.74, 0.77, 1)
_ROBOT_DENSITY_KG_M3 = 600
_GRIPPER_DENSITY_KG_M3 = 1200
# As stiff as the time step allows: a 40 N grip sinks well under a millimetre into a light object.
STIFF = {"solref": [0.005, 1], "solimp": [0.98, 0.999, 0.001, 0.5, 2]}


def build_model(cell: Cell, items: Sequence[Item], pad_friction: float) -> mujoco.MjSpec:
    """Item i is the body `item_i`. The gripper's drive is left to add."""
    spec = cell_spec(cell, cell.parent_from_camera)
    spec.option.timestep = TIME_STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10  # keeps a held object from creeping
    spec.option.tolerance = 1e-6
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.option.sleep_tolerance = 1e-4  # low enough that a slowly toppling object stays awake
    _finish_robot(spec, pad_friction)
    _add_drives(spec, cell)
    _add_surroundings(spec, cell)
    for index, item in enumerate(items):
        _add_item(spec, f"item_{index}", item)
    return spec


def _contact(friction: float, priority: int) -> dict[str, Any]:
    """The geom of higher priority sets a contact's friction; MuJoCo would take the larger."""
    frictions = [friction, TORSIONAL_FRICTION_M, ROLLING_FRICTION_M]
    return {"friction": frictions, "condim": 6, "priority": priority, **STIFF}


def _finish_robot(spec: mujoco.MjSpec, pad_friction: float) -> None:
    for body in spec.bodies[1:]:
        body.gravcomp = 1  # as the arm's controller does
    for geom in spec.geoms:
        arm = geom.contype == Part.ARM
        geom.density = _ROBOT_DENSITY_KG_M3 if arm else _GRIPPER_DENSITY_KG_M3
        geom.rgba = (0.6, 0.7, 0.8, 1) if arm else (0.2, 0.2, 0.22, 1)
        geom.solref, geom.solimp = STIFF["solref"], STIFF["solimp"]
        if geom.contype == Part.FINGER:
            for key, value in _contact(pad_friction, priority=2).items():
                setattr(geom, key, value)
    spec.geom("table").rgba = (0.75, 0.68, 0.58, 1)
    spec.body(FLANGE).add_site(name="flange")
    spec.add_sensor(
        type=mujoco.mjtSensor.mjSENS_FORCE, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="flange"
    )


def _add_drives(spec: mujoco.MjSpec, cell: Cell) -> None:
    for joint in cell.arm_model.joints:
        stiffness = joint.effort / _FULL_EFFORT_ERROR_RAD
        servo = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=stiffness * SERVO_LEAD_S)
        servo.forcelimited, servo.forcerange = True, (-joint.effort, joint.effort)
        spec.joint(joint.name).armature = joint.effort * _ROTOR_INERTIA_PER_EFFORT_S2


def _add_surroundings(spec: mujoco.MjSpec, cell: Cell) -> None:
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=(4, 4, 1),
        pos=(0, 0, cell.table.min[2]),
        contype=Part.NOTHING,
        conaffinity=Part.OBJECT,
        rgba=(0.35, 0.35, 0.38, 1),
    )
    walls = spec.worldbody.add_body(name="walls", mocap=True, pos=(0, 0, -10))
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        offset = WALL_GAP_M / 2 + 0.05
        wall = Shape(
            box=(0.1 if x else 0.4, 0.1 if y else 0.4, 1), xyz=(x * offset, y * offset, 0.5)
        )
        add_shape(walls, wall, Part.NOTHING, Part.OBJECT)


def _add_item(spec: mujoco.MjSpec, name: str, item: Item) -> None:
    body = spec.worldbody.add_body(name=name, gravcomp=1)
    body.add_freejoint()
    options = {"rgba": (*item.color, 1), **_contact(item.friction, priority=1)}
    geoms, shares = [], []
    for solid in item.solids:
        geom = add_shape(body, solid, Part.OBJECT, Part.MOVING, **options)
        geom.size, geom.pos = geom.size * item.scale, geom.pos * item.scale
        if solid.shiny:
            geom.rgba = _STEEL
        geoms.append(geom)
        shares.append(solid.density * solid.volume)
    for index, vertices in enumerate(item.hulls):
        mesh = spec.add_mesh(name=f"{name}_{index}", uservert=(vertices * item.scale).ravel())
        mesh.maxhullvert = 48
        kind = mujoco.mjtGeom.mjGEOM_MESH
        bits = {"contype": Part.OBJECT, "conaffinity": Part.MOVING}
        geoms.append(body.add_geom(type=kind, meshname=mesh.name, **bits, **options))
        shares.append(ConvexHull(vertices).volume)
    for geom, share in zip(geoms, shares, strict=True):
        geom.mass = item.mass * share / sum(shares)
        geom.group = _HIDDEN_GROUP if item.skin else 0
    if item.skin:
        _add_skin(spec, body, item.skin, item.color)


def _add_skin(spec: mujoco.MjSpec, body: Any, skin: Skin, color: tuple[float, ...]) -> None:
    mesh = spec.add_mesh(
        name=body.name, uservert=skin.vertices.ravel(), userface=skin.faces.ravel()
    )
    mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, rgba=(*color, 1))
    geom.contype = geom.conaffinity = geom.mass = 0
    if skin.print and skin.places is not None:
        rgb, kind = skin.print(), mujoco.mjtTexture.mjTEXTURE_2D
        texture = spec.add_texture(name=body.name, type=kind, width=rgb.shape[1], height=len(rgb))
        texture.data, mesh.usertexcoord = rgb.tobytes(), skin.places.ravel()
        spec.add_material(name=body.name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = body.name
        geom.material, geom.rgba = body.name, (1, 1, 1, 1)
