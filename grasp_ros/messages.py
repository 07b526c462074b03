"""Core values to and from ROS messages."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np
from builtin_interfaces.msg import Duration, Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs import msg as geometry
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.grasp import Grasp
from grasp_core.image_messages import seconds
from grasp_core.pose import Array, Pose
from grasp_core.trajectory import Trajectory
from grasp_core.workpiece import ObjectPose


def time_fields(value: float) -> dict[str, int]:
    sec, nanosec = divmod(round(value * 1e9), 10**9)
    return {"sec": sec, "nanosec": nanosec}


def header(stamp: float, frame: str = "") -> Header:
    return Header(stamp=Time(**time_fields(stamp)), frame_id=frame)


def named(values: Array) -> dict[str, float]:
    """x, y, z and perhaps w, as a message's fields."""
    return dict(zip("xyzw", map(float, values), strict=False))


def to_pose(position: geometry.Point | geometry.Vector3, turn: geometry.Quaternion) -> Pose:
    xyz = (position.x, position.y, position.z)
    return Pose.from_quaternion(xyz, (turn.x, turn.y, turn.z, turn.w))


def pose_message(pose: Pose) -> geometry.Pose:
    return geometry.Pose(
        position=geometry.Point(**named(pose.position)),
        orientation=geometry.Quaternion(**named(pose.quaternion)),
    )


def grasps_message(grasps: Sequence[Grasp], at: Header) -> Detection3DArray:
    """The box's x is the opening, its y the width expected at contact, and its z the reach."""
    rows = [(it.pose, (it.opening, it.width, it.reach), it.label, it.score) for it in grasps]
    return _detections(rows, at)


def objects_message(objects: Sequence[ObjectPose], at: Header) -> Detection3DArray:
    """The box is the cuboid that bounds the workpiece."""
    rows = [(it.pose, it.workpiece.size, it.workpiece.name, it.score) for it in objects]
    return _detections(rows, at)


def _detections(
    rows: Sequence[tuple[Pose, Sequence[float], str, float]], at: Header
) -> Detection3DArray:
    message = Detection3DArray(header=at)
    for rank, (pose, size, label, score) in enumerate(rows):
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = label, float(score)
        detection = Detection3D(header=at, results=[result], id=str(rank))
        detection.bbox.center = result.pose.pose = pose_message(pose)
        detection.bbox.size = geometry.Vector3(**named(np.array(size)))
        message.detections.append(detection)
    return message


def to_grasps(message: Detection3DArray) -> list[Grasp]:
    if not all(detection.results for detection in message.detections):
        raise InputError("Every detection needs a result with its score.")
    return [
        Grasp(
            pose=to_pose(detection.bbox.center.position, detection.bbox.center.orientation),
            opening=detection.bbox.size.x,
            width=detection.bbox.size.y,
            reach=detection.bbox.size.z,
            score=detection.results[0].hypothesis.score,
            label=detection.results[0].hypothesis.class_id,
            stamp=seconds(message.header.stamp),
        )
        for detection in message.detections
    ]


def status_message(
    at: Header, name: str, level: bytes, text: str, values: Mapping[str, object]
) -> DiagnosticArray:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    status = DiagnosticStatus(level=level, name=name, message=text, values=pairs)
    return DiagnosticArray(header=at, status=[status])


def image_message(pixels: Array, encoding: str, at: Header) -> Image:
    height, width = pixels.shape[:2]
    data = array("B", pixels.tobytes())
    return Image(
        header=at,
        height=height,
        width=width,
        encoding=encoding,
        step=len(data) // height,
        data=data,
    )


def info_message(intrinsics: Intrinsics, at: Header) -> CameraInfo:
    return CameraInfo(
        header=at,
        width=intrinsics.width,
        height=intrinsics.height,
        distortion_model="rational_polynomial" if len(intrinsics.distortion) > 5 else "plumb_bob",
        d=list(intrinsics.distortion or (0.0,) * 5),
        k=intrinsics.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([intrinsics.matrix, np.zeros(3)]).ravel(),
    )


def trajectory_message(trajectory: Trajectory, names: Sequence[str]) -> JointTrajectory:
    rows = zip(trajectory.times, trajectory.positions, trajectory.velocities, strict=True)
    points = [
        JointTrajectoryPoint(
            time_from_start=Duration(**time_fields(time)),
            positions=positions.tolist(),
            velocities=velocities.tolist(),
        )
        for time, positions, velocities in rows
    ]
    return JointTrajectory(joint_names=list(names), points=points)


def to_trajectory(message: JointTrajectory, names: Sequence[str], now_at: Array) -> Trajectory:
    """With the joints in the order of `names`. One that starts after time 0 starts at `now_at`."""
    if sorted(message.joint_names) != sorted(names):
        raise InputError(f"A trajectory must name exactly the joints {', '.join(names)}.")
    rows = [
        [seconds(point.time_from_start), *point.positions, *(point.velocities or [0] * len(names))]
        for point in message.points
    ]
    if not rows or any(len(row) != 1 + 2 * len(names) for row in rows):
        raise InputError("A trajectory needs points, each with a position for every joint.")
    order = np.array([list(message.joint_names).index(name) for name in names])
    table = np.array(rows)[:, [0, *(1 + order), *(1 + len(names) + order)]]
    if table[0, 0] > 0:
        table = np.vstack([[0, *now_at, *np.zeros(len(names))], table])
    if len(table) < 2 or not np.isfinite(table).all() or (np.diff(table[:, 0]) <= 0).any():
        raise InputError("A trajectory needs finite numbers and rising times.")
    return Trajectory(table[:, 0], *np.hsplit(table[:, 1:], 2))
