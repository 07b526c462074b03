"""A small reader and writer of /tf and /tf_static, since PyPI's ROS wheels have no tf2_ros."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from grasp_core.errors import FaultError
from grasp_core.image_messages import seconds
from grasp_core.pose import Pose
from grasp_ros.messages import header, named, to_pose

DYNAMIC = QoSProfile(depth=100)
_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_HISTORY_S = 10.0
_MAX_GAP_S = 0.5  # between two samples that are interpolated
_MAX_DEPTH = 100


class MissingTransformError(FaultError):
    pass


def tf_message(stamp: float, transforms: Iterable[tuple[str, str, Pose]]) -> TFMessage:
    """From (parent, child, parent_from_child). A static one must hold all of its publisher's."""
    return TFMessage(
        transforms=[
            TransformStamped(
                header=header(stamp, parent),
                child_frame_id=child,
                transform=Transform(
                    translation=Vector3(**named(pose.position)),
                    rotation=Quaternion(**named(pose.quaternion)),
                ),
            )
            for parent, child, pose in transforms
        ]
    )


class TransformBuffer:
    def __init__(self, node: Node) -> None:
        self._static: dict[str, TransformStamped] = {}
        self._history: dict[str, list[tuple[float, TransformStamped]]] = defaultdict(list)
        node.create_subscription(TFMessage, "tf", self._on_dynamic, DYNAMIC)
        node.create_subscription(TFMessage, "tf_static", self._on_static, _STATIC)

    def lookup(self, target: str, source: str, stamp: float) -> Pose:
        """`target_from_source` at that instant. It never extrapolates."""
        up, down = self._ancestors(source), self._ancestors(target)
        shared = next((frame for frame in up if frame in down), None)
        if shared is None:
            raise MissingTransformError(f"TF does not connect {source!r} to {target!r}.")
        shared_from_target = self._chain(down[: down.index(shared)], stamp)
        return shared_from_target.inverse() @ self._chain(up[: up.index(shared)], stamp)

    def _on_static(self, message: TFMessage) -> None:
        self._static |= {each.child_frame_id: each for each in message.transforms}

    def _on_dynamic(self, message: TFMessage) -> None:
        for each in message.transforms:
            stamp, history = seconds(each.header.stamp), self._history[each.child_frame_id]
            if history and stamp < history[-1][0] - _HISTORY_S:  # the clock was set back
                history.clear()
            insort(history, (stamp, each), key=itemgetter(0))
            del history[: bisect_left(history, stamp - _HISTORY_S, key=itemgetter(0))]

    def _ancestors(self, frame: str) -> list[str]:
        frames = [frame]
        while len(frames) < _MAX_DEPTH and (frame in self._static or frame in self._history):
            frame = (self._static.get(frame) or self._history[frame][-1][1]).header.frame_id
            frames.append(frame)
        return frames

    def _chain(self, frames: list[str], stamp: float) -> Pose:
        pose = Pose.identity()
        for frame in frames:
            pose = self._parent_from(frame, stamp) @ pose
        return pose

    def _parent_from(self, frame: str, stamp: float) -> Pose:
        if frame in self._static:
            return _pose(self._static[frame])
        history = self._history[frame]
        index = bisect_left(history, stamp, key=itemgetter(0))
        if index < len(history) and history[index][0] == stamp:
            return _pose(history[index][1])
        if not 0 < index < len(history) or history[index][0] - history[index - 1][0] > _MAX_GAP_S:
            raise MissingTransformError(f"TF has no transform for {frame!r} at {stamp:.3f} s.")
        (start, before), (end, after) = history[index - 1 : index + 1]
        return _pose(before).interpolate(_pose(after), (stamp - start) / (end - start))


def _pose(stamped: TransformStamped) -> Pose:
    return to_pose(stamped.transform.translation, stamped.transform.rotation)
