"""Where the camera is: TF, the calibration, and the table that the camera sees through both."""

from contextlib import suppress

import numpy as np

from calibration.current import current_calibration
from grasp_bringup.doctor.camera import decoded
from grasp_bringup.doctor.findings import BrokenLinkError, Finding
from grasp_bringup.doctor.table import judge_table
from grasp_bringup.doctor.visit import Visit
from grasp_core.errors import GraspError, InputError
from grasp_core.pose import Pose
from grasp_core.robot import FLANGE
from grasp_ros import names
from grasp_ros.camera import ImagePair
from grasp_ros.tf import MissingTransformError

# Metres and radians.
_SAME_ARM = (0.01, 0.02)  # allows for an arm's factory calibration
_SAME_CALIBRATION = (0.0002, 0.0005)
_NEAR_THE_ROUGH_POSE = (0.05, 0.2)  # the housing is kept clear of obstacles at the rough pose
_AT_REST_RAD = 0.002


def check_tf(visit: Visit) -> Finding:
    cell, camera = visit.cell, visit.cell.camera
    base, stated = cell.arm_model.base_frame, visit.feed.pairs[-1].color.header.frame_id
    if stated != camera.optical_frame:
        raise BrokenLinkError(
            f"The images are in {stated!r}, not {camera.optical_frame!r}.",
            f"Set camera.optical_frame to {stated}.",
        )
    if not visit.wait(lambda: _link_from_optical(visit)):
        raise BrokenLinkError(
            f"No static transform joins {camera.link_frame} to {camera.optical_frame}.",
            "Start the camera's driver with publish_tf:=true, and set camera.link_frame to the "
            "root of its frames.",
        )
    doubled = False
    if visit.lacks("robot_state"):
        doubled = _lookup(visit, base, FLANGE) is not None
        if not doubled:
            visit.start("robot_state", lambda: _reads_joints(visit, "robot_state"))
    _compare_with_joints(visit)
    detail = f"{base} reaches {FLANGE} at the images' stamps, and the camera's frames are joined."
    if doubled:
        return Finding("warning", detail, "A driver publishes the arm's TF: set publish_tf: false.")
    return Finding("sound", detail)


def check_calibration(visit: Visit) -> Finding:
    cell = visit.cell
    try:
        cell.require_calibration()
        saved = _parent_from_camera(visit)
    except InputError as error:
        mend = "Calibrate as in docs/calibration.md, and name the file as the cell's calibration."
        raise BrokenLinkError(error, mend) from None
    published = visit.wait(
        lambda: _lookup(visit, cell.camera_parent, cell.camera.optical_frame),
        None if visit.running("hand_eye") else 0,
    )
    if published and (gap := _apart(published, saved, _SAME_CALIBRATION)):
        raise BrokenLinkError(
            f"TF places the camera {gap} from where the calibration does.",
            "Restart the stack if the file has changed. Otherwise stop whatever else gives "
            f"{cell.camera.link_frame} a parent, such as the robot's URDF or easy_handeye2.",
        )
    x, y, z = saved.position
    detail = f"The camera is at ({x:.3f}, {y:.3f}, {z:.3f}) m in {cell.camera_parent}."
    if gap := _apart(saved, cell.parent_from_camera, _NEAR_THE_ROUGH_POSE):
        mend = f"That is {gap} from mounts.{cell.mount}.camera: correct whichever is wrong."
        return Finding("warning", detail, mend)
    return Finding("sound", detail)


def check_table(visit: Visit) -> Finding:
    cell = visit.cell
    placed = visit.wait(lambda: _placed(visit, cell.arm_model.base_frame, cell.camera_parent))
    if not placed:
        raise BrokenLinkError("The arm's transforms have stopped.", "Restart the arm's driver.")
    pair, base_from_parent = placed
    base_from_camera = base_from_parent @ _parent_from_camera(visit)
    return judge_table(cell, decoded(visit, pair), base_from_camera)


def _compare_with_joints(visit: Visit) -> None:
    """TF must carry the arm of the cell's robot file, or grasps are lifted to the wrong place."""
    arm = visit.cell.arm_model
    before = after = failure = None
    try:
        before = visit.joints()  # a direct driver reports its joints only once it is connected
    except GraspError as error:
        failure = error
    since = visit.feed.pairs[-1].stamp
    placed = visit.wait(lambda: _placed(visit, arm.base_frame, FLANGE, since))
    if not placed:
        cause = f"TF does not join {arm.base_frame} to {FLANGE} at the images' stamps."
        if failure:
            raise BrokenLinkError(f"{cause} {failure}", "Start the arm's driver.")
        raise BrokenLinkError(
            cause,
            "Set publish_tf: true, unless a robot_state_publisher gives these frames. The joint "
            "states must be stamped by the same clock as the images.",
        )
    with suppress(GraspError):  # the controller's link reports it
        after = visit.joints()
    if before is None or after is None or np.abs(after - before).max() > _AT_REST_RAD:
        return
    expected = Pose.from_matrix(arm.base_from_links(after)[FLANGE])
    if gap := _apart(placed[1], expected, _SAME_ARM):
        raise BrokenLinkError(
            f"TF places {FLANGE} {gap} from where the joint angles put a {arm.name}'s.",
            "Name the right robot in the cell file, or switch off the driver's own TF and set "
            "publish_tf: true.",
        )


def _reads_joints(visit: Visit, name: str) -> bool:
    topic = visit.node.resolve_topic_name(names.JOINT_STATES)
    return name in (each.node_name for each in visit.node.get_subscriptions_info_by_topic(topic))


def _placed(
    visit: Visit, target: str, source: str, since: float = -np.inf
) -> tuple[ImagePair, Pose] | None:
    """The newest frame after `since` at whose stamp TF has `target_from_source`, and that."""
    for pair in reversed([pair for pair in visit.feed.pairs if pair.stamp > since]):
        with suppress(MissingTransformError):
            return pair, visit.transforms.lookup(target, source, pair.stamp)
    return None


def _lookup(visit: Visit, target: str, source: str) -> Pose | None:
    placed = _placed(visit, target, source)
    return placed[1] if placed else None


def _link_from_optical(visit: Visit) -> Pose | None:
    """Only a static transform holds at time 0, which is when the hand-eye node asks for it."""
    camera = visit.cell.camera
    with suppress(MissingTransformError):
        return visit.transforms.lookup(camera.link_frame, camera.optical_frame, 0)
    return None


def _parent_from_camera(visit: Visit) -> Pose:
    camera = visit.cell.camera
    link_from_optical = visit.transforms.lookup(camera.link_frame, camera.optical_frame, 0)
    return current_calibration(visit.cell, link_from_optical)


def _apart(one: Pose, other: Pose, tolerance: tuple[float, float]) -> str:
    """How far apart the poses are, or nothing if that is within tolerance."""
    metres, radians = np.linalg.norm(one.position - other.position), one.angle_to(other)
    if metres <= tolerance[0] and radians <= tolerance[1]:
        return ""
    return f"{1000 * metres:.1f} mm and {np.degrees(radians):.1f}°"
