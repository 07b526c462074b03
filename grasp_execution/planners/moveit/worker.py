"""The process that holds MoveItPy, and answers the planner's requests through a pipe."""

import ctypes
import os
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseStamped
from moveit.planning import MoveItPy, PlanRequestParameters
from moveit_msgs.msg import Constraints, MoveItErrorCodes
from ruamel.yaml import YAML

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnreachableError
from grasp_core.files import one_line
from grasp_core.links import as_pose
from grasp_core.pose import Pose
from grasp_core.trajectory import Trajectory
from grasp_execution.planners.moveit.configuration import Configuration
from grasp_execution.planners.moveit.requests import TOOL_LINK, Request, SearchTimeError
from grasp_execution.planners.moveit.scene import Scene
from grasp_ros.messages import header, pose_message, to_trajectory

_PR_SET_PDEATHSIG = 1
# MoveIt's nodes name these from the root, whatever their namespace.
_GLOBAL_TOPICS = ("tf", "tf_static", "clock", "rosout", "parameter_events", "joint_states")
_SAME_ARM_M = 0.01
_SAME_ARM_RAD = 0.02
_REASONS = {
    value: name.lower().replace("_", " ")
    for name in dir(type(MoveItErrorCodes))
    if name.isupper() and isinstance(value := getattr(MoveItErrorCodes, name), int)
}


class Worker:
    def __init__(self, cell: Cell, config: Configuration, search_s: float, folder: Path) -> None:
        self._cell, self._search_s = cell, search_s
        file = folder / "parameters.yaml"
        YAML(typ="safe", pure=True).dump({"/**": {"ros__parameters": config.parameters}}, file)
        remappings = {f"/{topic}": topic for topic in _GLOBAL_TOPICS}
        self._moveit = MoveItPy(
            launch_params_filepaths=[str(file)],
            provide_planning_service=False,
            remappings=remappings | {"__ns": f"/_grasp_moveit_{os.getpid()}"},
        )
        self._component = self._moveit.get_planning_component(config.group)
        self._settings = PlanRequestParameters(self._moveit, "")
        self._scene = Scene(self._moveit.get_robot_model(), cell)
        self._require_same_arm(config.group)

    def plan(self, request: Request) -> Trajectory:
        component, scene, settings = self._component, self._scene, self._settings
        scene.update(request.bodies)
        component.set_start_state(robot_state=scene.state(request.start))
        if isinstance(request.goal, Pose):
            base = header(0, self._cell.arm_model.base_frame)
            goal = PoseStamped(header=base, pose=pose_message(request.goal))
            component.set_goal_state(pose_stamped_msg=goal, pose_link=TOOL_LINK)
            component.set_path_constraints(Constraints())
            settings.planning_pipeline = "pilz_industrial_motion_planner"
            settings.planner_id = "LIN"
        else:
            component.set_goal_state(robot_state=scene.state(request.goal))
            component.set_path_constraints(scene.constraints(request.room))
            settings.planning_pipeline, settings.planner_id = "ompl", ""
        settings.planning_attempts, settings.planning_time = 1, self._search_s
        settings.max_velocity_scaling_factor = request.speed
        settings.max_acceleration_scaling_factor = request.acceleration
        result = component.plan(settings, planning_scene=scene.planning_scene)
        if not result:  # it may hold a trajectory even so
            code = result.error_code.val
            kind = SearchTimeError if code == MoveItErrorCodes.TIMED_OUT else UnreachableError
            raise kind(f"MoveIt found no way: {_REASONS.get(code, code)}.")
        message = result.trajectory.get_robot_trajectory_msg().joint_trajectory
        try:
            return to_trajectory(message, self._cell.arm_model.joint_names, request.start)
        except InputError as error:
            raise UnreachableError(f"MoveIt's plan is malformed. {error}") from None

    def _require_same_arm(self, group: str) -> None:
        robot = self._cell.arm_model
        model = self._moveit.get_robot_model().get_joint_model_group(group)
        if sorted(model.active_joint_model_names) != sorted(robot.joint_names):
            raise InputError(f"The group {group!r} must have the arm's six joints and no others.")
        for joints in robot.home + 0.5 * np.eye(6):
            state = self._scene.state(joints)
            base, tool = (
                as_pose(state.get_global_link_transform(link))
                for link in (robot.base_frame, TOOL_LINK)
            )
            theirs, ours = base.inverse() @ tool, as_pose(self._cell.base_from_tool(joints))
            apart, turned = np.linalg.norm(theirs.position - ours.position), theirs.angle_to(ours)
            if apart > _SAME_ARM_M or turned > _SAME_ARM_RAD:
                raise InputError(
                    f"Its URDF and the robot file put the tool {1000 * apart:.0f} mm and "
                    f"{np.degrees(turned):.1f} degrees apart. Do they describe the same arm?"
                )
        if not state.set_from_ik(group, state.get_pose(TOOL_LINK), TOOL_LINK, 0.1):
            raise InputError(f"The group {group!r} has no kinematics_solver that is installed.")


def serve(pipe: Connection, folder: Path) -> None:
    pipe.send(None)
    cell, config, search_s = pipe.recv()
    try:
        worker = Worker(cell, config, search_s, folder)
    except (InputError, RuntimeError) as error:
        source = cell.moveit_config or "its configuration"
        pipe.send(InputError(f"MoveIt cannot start with {source}: {one_line(error)}"))
        return
    pipe.send(None)
    while True:
        request = pipe.recv()
        try:
            pipe.send(worker.plan(request))
        except UnreachableError as error:
            pipe.send(error)


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    try:
        serve(Connection(int(sys.argv[1])), Path(sys.argv[2]))
    except Exception:
        traceback.print_exc()
    os._exit(1)  # without destroying MoveItPy
