"""A planning scene that only requests can change: no topic feeds it, and it is not published."""

from copy import copy

from moveit.core.planning_scene import PlanningScene
from moveit.core.robot_model import RobotModel
from moveit.core.robot_state import RobotState
from moveit_msgs import msg
from shape_msgs.msg import SolidPrimitive

from grasp_core.cell import Cell
from grasp_core.pose import Array, Pose
from grasp_execution.planners.moveit.requests import TOOL_LINK, Body, Solid
from grasp_ros.messages import header, pose_message

_KINDS = {
    "box": SolidPrimitive.BOX,
    "sphere": SolidPrimitive.SPHERE,
    "cylinder": SolidPrimitive.CYLINDER,
}
_ABSENT = Body(())


class Scene:
    def __init__(self, model: RobotModel, cell: Cell) -> None:
        self.planning_scene = PlanningScene(model)
        self._cell = cell
        self._bodies: dict[str, Body] = {}

    def state(self, joints: Array) -> RobotState:
        """The arm at `joints`, with what its tool carries."""
        state = copy(self.planning_scene.current_state)
        names = self._cell.arm_model.joint_names
        state.joint_positions = dict(zip(names, joints.tolist(), strict=True))
        state.update()
        return state

    def update(self, bodies: dict[str, Body]) -> None:
        scene, before = self.planning_scene, self._bodies
        for name, body in bodies.items():
            old = before.get(name, _ABSENT)
            for other in {*old.may_touch, *body.may_touch}:
                scene.allowed_collision_matrix.set_entry(name, other, other in body.may_touch)
            if body.solids == old.solids:
                continue
            if old.solids:
                removal = msg.CollisionObject(id=name, operation=msg.CollisionObject.REMOVE)
                if old.carried:  # this only puts it down in the world
                    scene.process_attached_collision_object(_attached(removal))
                scene.apply_collision_object(removal)
            if body.solids and body.carried:
                scene.process_attached_collision_object(_attached(_object(name, body, TOOL_LINK)))
            elif body.solids:
                scene.apply_collision_object(_object(name, body, self._cell.arm_model.base_frame))
        self._bodies = bodies

    def constraints(self, room: Array) -> msg.Constraints:
        """The joints stay inside `room` (2, 6), and the tool inside its allowed volume."""
        robot, allowed = self._cell.arm_model, self._cell.allowed
        joints = [
            msg.JointConstraint(
                joint_name=name, position=low, tolerance_above=high - low, weight=1.0
            )
            for name, (low, high) in zip(robot.joint_names, room.T.tolist(), strict=True)
        ]
        box = Solid("box", tuple(allowed.size), tuple(allowed.center))
        tool = msg.PositionConstraint(
            header=header(0, robot.base_frame),
            link_name=TOOL_LINK,
            constraint_region=msg.BoundingVolume(**_primitives((box,))),
            weight=1.0,
        )
        return msg.Constraints(joint_constraints=joints, position_constraints=[tool])


def _object(name: str, body: Body, frame: str) -> msg.CollisionObject:
    return msg.CollisionObject(header=header(0, frame), id=name, **_primitives(body.solids))


def _attached(change: msg.CollisionObject) -> msg.AttachedCollisionObject:
    return msg.AttachedCollisionObject(link_name=TOOL_LINK, object=change)


def _primitives(solids: tuple[Solid, ...]) -> dict[str, list[object]]:
    return {
        "primitives": [
            SolidPrimitive(type=_KINDS[solid.kind], dimensions=list(map(float, solid.size)))
            for solid in solids
        ],
        "primitive_poses": [
            pose_message(Pose.from_quaternion(solid.position, solid.quaternion)) for solid in solids
        ],
    }
