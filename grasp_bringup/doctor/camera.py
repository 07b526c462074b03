"""The camera's links: its topics and their QoS, and depth that is aligned to colour."""

import os

import numpy as np

from grasp_bringup.doctor.findings import BrokenLinkError, Finding
from grasp_bringup.doctor.visit import Visit
from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.image_messages import SAME_INSTANT_S, to_frame
from grasp_ros import names
from grasp_ros.camera import ImagePair

_FRAMES_WATCHED = 10
_AGE_S = (-0.05, 1.0)  # of a frame as it arrives
_MIN_READINGS = 0.2  # of the image

_ALIGN = "Start realsense-ros with align_depth.enable:=true"
_LOSSY = (
    "Best effort loses most large images: publish reliably (in realsense-ros, leave color_qos and "
    "depth_qos unset), or enlarge the driver's shared memory as in docs/cameras.md."
)


def check_topics(visit: Visit) -> Finding:
    camera, feed = visit.cell.camera, visit.feed
    topics = (camera.color_topic, camera.depth_topic, camera.info_topic)
    for source in ("simulator", "camera"):
        if visit.lacks(source):
            visit.start(source, lambda: feed.pairs)
    visit.wait(lambda: feed.pairs and feed.info)
    for topic in topics:
        _require_publisher(visit, topic)
    lossy = any(feed.offered_qos(topic) is names.SENSOR for topic in topics[:2])
    mend = _LOSSY if lossy else "See the camera driver's log, and check for USB 3."
    if silent := [topic for topic in topics if not feed.heard[topic]]:
        raise BrokenLinkError(f"{silent[0]} has a publisher, but nothing arrives.", mend)
    if not feed.pairs:
        raise BrokenLinkError(
            f"No colour and depth images have stamps within {1000 * SAME_INSTANT_S:g} ms.",
            _LOSSY if lossy else f"{_ALIGN} enable_sync:=true.",
        )
    detail = f"Colour, depth and intrinsics arrive {'by best effort' if lossy else 'reliably'}"
    if visit.cell.simulated:  # it renders only the frames that are needed
        return Finding("sound", f"{detail}, from the simulator.")
    detail += f", {_pace(visit, mend)}."
    if camera.recording:
        mend = "They are a recording: remove camera.recording before the arm moves."
        return Finding("warning", detail, mend)
    return Finding("warning", detail, _LOSSY) if lossy else Finding("sound", detail)


def check_depth(visit: Visit) -> Finding:
    pair = visit.feed.pairs[-1]
    frame = decoded(visit, pair)
    readings = frame.depth[frame.depth > 0]
    share = readings.size / frame.depth.size
    if share < _MIN_READINGS:
        raise BrokenLinkError(
            f"Only {share:.0%} of the depth image has readings.",
            "Uncover the camera, switch its emitter on, and keep it 0.3 m or more from the scene.",
        )
    return Finding(
        "sound",
        f"{pair.depth.width} x {pair.depth.height} {pair.depth.encoding} in the colour frame; "
        f"{share:.0%} has readings, with a median of {np.median(readings):.2f} m.",
    )


def decoded(visit: Visit, pair: ImagePair) -> Frame:
    try:
        return to_frame(pair.color, pair.depth, visit.feed.info, None)
    except InputError as error:
        raise BrokenLinkError(
            error,
            f"{_ALIGN}. camera.depth_topic must be the aligned image, 16UC1 in millimetres or "
            "32FC1 in metres, and camera.info_topic the colour image's camera_info.",
        ) from None


def _require_publisher(visit: Visit, topic: str) -> None:
    node, camera = visit.node, visit.cell.camera
    if visit.feed.offered_qos(topic):
        return
    kind = "CameraInfo" if topic == camera.info_topic else "Image"
    others = [
        name
        for name, kinds in sorted(node.get_topic_names_and_types())
        if f"sensor_msgs/msg/{kind}" in kinds and node.count_publishers(name)
    ]
    if others:
        mend = f"in the cell's camera section, name one of: {', '.join(others)}."
        mend = f"{_ALIGN}, or {mend}" if topic == camera.depth_topic else f"Instead, {mend}"
    else:
        domain = os.environ.get("ROS_DOMAIN_ID") or 0
        mend = f"{_ALIGN} and ROS_DOMAIN_ID={domain}, or set camera.driver to pyrealsense2."
    raise BrokenLinkError(f"Nothing publishes {topic}.", mend)


def _pace(visit: Visit, mend: str) -> str:
    """Watches some frames come. The least age counts, since the rest may be the doctor's delay."""
    earlier = visit.feed.pairs[-1].stamp
    ages: dict[float, float] = {}

    def watched() -> bool:
        for pair in visit.feed.pairs:
            if pair.stamp >= earlier:
                ages.setdefault(pair.stamp, visit.node.now() - pair.stamp)
        return len(ages) >= _FRAMES_WATCHED

    visit.wait(watched)
    if len(ages) < 2:
        raise BrokenLinkError("The camera is frozen: no frame has a newer stamp.", mend)
    age, gaps = min(ages.values()), np.diff(sorted(ages))
    if not _AGE_S[0] < age < _AGE_S[1]:
        raise BrokenLinkError(
            f"Frames are stamped {abs(age):.2f} s in the {'past' if age > 0 else 'future'}.",
            "Synchronise the clocks of the camera's computer and this one, with chrony or PTP.",
        )
    if gaps.max() > visit.cell.camera.timeout:
        raise BrokenLinkError(
            f"Frames come up to {gaps.max():.2f} s apart, and {visit.cell.camera.timeout:g} s "
            "without one stops the arm.",
            f"{mend} For a slow camera, raise camera.timeout.",
        )
    return f"at {1 / gaps.mean():.0f} Hz and {1000 * age:.0f} ms old"
