import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from table_scenes import CAMERA

from grasp_core.bags import read_frame
from grasp_core.errors import InputError

STORE = get_typestore(Stores.ROS2_JAZZY)
TYPES = {name.rpartition("/")[2]: kind for name, kind in STORE.types.items()}
D435 = {
    "/color": ("bgr8", "color"),
    "/aligned": ("16UC1", "color"),
    "/depth": ("16UC1", "depth"),
    "/info": (None, "color"),
}


def message(encoding, frame, second):
    header = TYPES["Header"](TYPES["Time"](100 + second, 0), frame)
    if not encoding:
        k, roi = CAMERA.matrix.ravel(), TYPES["RegionOfInterest"](0, 0, 0, 0, False)
        return TYPES["CameraInfo"](
            header, 480, 640, "plumb_bob", np.zeros(5), k, k, np.zeros(12), 0, 0, roi
        )
    pixel = np.uint8([1, 2, 3]) if encoding == "bgr8" else np.uint16([600 + second])
    data = np.tile(pixel, 480 * 640).view(np.uint8)
    return TYPES["Image"](header, 480, 640, encoding, 0, len(data) // 480, data)


def record(path, topics, storage=StoragePlugin.MCAP):
    with Writer(path, version=9, storage_plugin=storage) as bag:
        for topic, facts in topics.items():
            kind = message(*facts, 0).__msgtype__
            connection = bag.add_connection(topic, kind, typestore=STORE)
            for second in range(2):
                data = STORE.serialize_cdr(message(*facts, second), kind)
                bag.write(connection, (100 + second) * 10**9, data)
    return path


@pytest.mark.parametrize("storage", StoragePlugin)
def test_the_aligned_pair_of_that_instant_is_found(tmp_path, storage):
    bag = record(tmp_path / "bag", D435, storage)
    for at, depth in ((0, 0.6), (0.5, 0.601)):
        frame = read_frame(bag, at)
        assert frame.depth[0, 0] == pytest.approx(depth) and frame.rgb[0, 0].tolist() == [3, 2, 1]
        assert frame.intrinsics.matrix == pytest.approx(CAMERA.matrix)


def test_a_second_camera_needs_its_topic_named(tmp_path):
    bag = record(tmp_path / "bag", D435 | {"/other": ("bgr8", "color")})
    with pytest.raises(InputError, match="--topic"):
        read_frame(bag)
    assert read_frame(bag, topics=["other"]).stamp == 100


@pytest.mark.parametrize(
    ("without", "at", "said"),
    [("/aligned", 0, "aligned depth"), ("/info", 0, "no CameraInfo"), ("", 9, "lasts 1.0 s")],
)
def test_what_a_bag_lacks_is_named(tmp_path, without, at, said):
    bag = record(tmp_path / "bag", {key: it for key, it in D435.items() if key != without})
    with pytest.raises(InputError, match=said):
        read_frame(bag, at)


def test_a_damaged_bag_is_refused(tmp_path):
    (file,) = record(tmp_path / "bag", D435).glob("*.mcap")
    file.write_bytes(file.read_bytes()[:5000])
    for path in (file, file.parent, tmp_path):
        with pytest.raises(InputError, match="Cannot read the bag"):
            read_frame(path)
