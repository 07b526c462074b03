"""One RGB-D frame out of a ROS 2 bag. It needs no ROS."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from grasp_core.errors import InputError
from grasp_core.files import one_line
from grasp_core.frame import Frame
from grasp_core.image_messages import METRES_PER_UNIT, SAME_INSTANT_S, seconds, to_frame

_IMAGE, _INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"
_SEARCH_NS = 2 * 10**9


def read_frame(path: Path, at: float = 0.0, topics: Sequence[str] = ()) -> Frame:
    """The first colour and depth of one instant from `at` seconds on.

    They are told by their encodings, and must share a frame with a CameraInfo. Where several
    would do, `topics` name the wanted ones.
    """
    if not path.is_dir() and path.suffix.lower() not in (".mcap", ".db3"):
        raise InputError(f"{path} is no ROS 2 bag or saved frame. After an image, give its depth.")
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as bag:
            return _frame_in(bag, at, topics)
    except InputError:
        raise
    except Exception as error:  # each kind of storage has errors of its own
        raise InputError(f"Cannot read the bag {path}: {one_line(error).rstrip('.')}.") from None


def _frame_in(bag: AnyReader, at: float, topics: Sequence[str]) -> Frame:
    color, depth = _choose(_first_of_each(bag, _IMAGE), topics)
    start, latest = bag.start_time + round(at * 1e9), dict[str, Any]()
    for topic, image in _messages(bag, (color, depth), start, start + _SEARCH_NS):
        latest[topic] = image
        stamps = [seconds(each.header.stamp) for each in latest.values()]
        if len(stamps) == 2 and abs(stamps[0] - stamps[1]) < SAME_INSTANT_S:
            return to_frame(latest[color], latest[depth], _info_for(bag, image), None)
    raise InputError(
        f"{color} and {depth} have no images of one instant near {at:g} s. "
        f"The bag lasts {bag.duration / 1e9:.1f} s."
    )


def _choose(images: dict[str, Any], topics: Sequence[str]) -> tuple[str, str]:
    """The colour topic and the depth topic."""
    depths = [topic for topic, image in images.items() if image.encoding in METRES_PER_UNIT]
    colors = [topic for topic, image in images.items() if image.encoding[:3] in ("rgb", "bgr")]
    pairs = [
        pair
        for pair in product(colors, depths)
        if len({images[topic].header.frame_id for topic in pair}) == 1
        and {topic.strip("/") for topic in topics} <= {topic.strip("/") for topic in pair}
    ]
    listed = ", ".join(images) or "none"
    if not pairs:
        raise InputError(
            f"The bag has no such raw colour with aligned depth. Its images: {listed}."
        )
    if len(pairs) > 1:
        raise InputError(f"The bag has several pairs of images. Choose with --topic: {listed}.")
    return pairs[0]


def _info_for(bag: AnyReader, image: Any) -> Any:
    for info in _first_of_each(bag, _INFO).values():
        if (info.header.frame_id, info.width) == (image.header.frame_id, image.width):
            return info
    raise InputError(f"The bag has no CameraInfo for {image.header.frame_id!r}. Record that too.")


def _first_of_each(bag: AnyReader, kind: str) -> dict[str, Any]:
    topics = [topic for topic, about in bag.topics.items() if about.msgtype == kind]
    return dict(filter(None, (next(_messages(bag, [topic]), None) for topic in topics)))


def _messages(
    bag: AnyReader, topics: Sequence[str], start: int | None = None, stop: int | None = None
) -> Iterator[tuple[str, Any]]:
    wanted = [connection for connection in bag.connections if connection.topic in topics]
    for connection, _, data in bag.messages(wanted, start, stop):
        yield connection.topic, bag.deserialize(data, connection.msgtype)
