"""A block on a table, a cell around it, and a stand-in camera driver on real topics."""

import json
import threading
from array import array
from contextlib import contextmanager

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image

from grasp_bringup.graph import Graph
from grasp_bringup.processes import Processes
from grasp_core.cell import load_cell
from grasp_core.files import find_config, read_yaml
from grasp_core.pose import Pose
from grasp_ros import names
from grasp_ros.messages import header
from grasp_ros.tf import TFMessage, tf_message

COLOR = "/camera/camera/color/image_raw"
DEPTH = "/camera/camera/aligned_depth_to_color/image_raw"
INFO = "/camera/camera/color/camera_info"
OPTICAL = "camera_color_optical_frame"
RELIABLE = QoSProfile(depth=10)

CAMERA = {"xyz": [0.45, 0, 0.5], "rpy": [np.pi, 0, -np.pi / 2]}
BASE_FROM_CAMERA = Pose.from_rpy(*CAMERA.values())
LINK_FROM_OPTICAL = Pose.from_rpy((0, 0.015, 0), (-np.pi / 2, 0, -np.pi / 2))
BLOCK = np.array([[0.48, -0.075, 0], [0.54, -0.045, 0.04]])  # two corners, in the base frame
# Small enough for best effort to deliver them, whatever the transport.
WIDTH, HEIGHT, FOCAL = 256, 192, 300.0


def rays(width=WIDTH, height=HEIGHT, focal=FOCAL):
    v, u = np.indices((height, width))
    return np.dstack([u - (width - 1) / 2, v - (height - 1) / 2, np.full(u.shape, focal)]) / focal


def depth_seen(base_from_camera, directions):
    """Metres to the block or the table z = 0, along rays whose z is 1."""
    origin, along = base_from_camera.position, directions @ base_from_camera.rotation.T
    faces = (BLOCK[:, None, None] - origin) / along
    enters, leaves = faces.min(axis=0).max(axis=-1), faces.max(axis=0).min(axis=-1)
    return np.where(enters < leaves, enters, -origin[2] / along[..., 2])


def assert_grips_the_block(base_from_grasp):
    offset = base_from_grasp.position - BLOCK.mean(axis=0)
    assert (np.abs(offset) < (0.02, 0.004, 0.02)).all(), offset
    assert abs(base_from_grasp.rotation[1, 0]) > 0.95  # it closes across the narrow side
    assert base_from_grasp.rotation[2, 2] < -0.85


def write_cell(folder, calibrated=BASE_FROM_CAMERA, **keys):
    """A real UR5 cell, by default with the camera fixed above the table."""
    cell = read_yaml(find_config("cell", "sim_ur5"))
    cell["mounts"]["fixed"]["camera"] = CAMERA
    cell |= {"simulated": False, "mount": "fixed", "publish_tf": False}
    cell |= {"payload": {"mass": 1, "center": [0, 0, 0.05]}, "calibration": "calibration.yaml"}
    cell |= {"detector": "antipodal"} | keys  # it has one right answer on a block
    if calibrated:
        calibration = {"format_version": 1, "mount": cell["mount"], "camera_frame": OPTICAL}
        calibration |= {"base_frame": "base_link", "tool_frame": "tool0"}
        calibration["position"] = calibrated.position.tolist()
        calibration["quaternion"] = calibrated.quaternion.tolist()
        (folder / "calibration.yaml").write_text(json.dumps(calibration))
    (folder / "cell.yaml").write_text(json.dumps(cell))
    return str(folder / "cell.yaml")


def stack(cell, folder, *wanted):
    graph = Graph(load_cell(cell), cell, {})
    return Processes([node for node in graph.perception() if node.name in wanted], {}, folder)


@contextmanager
def spinning(name, prepare=lambda node: node):
    """A node of its own context, which runs in a thread once `prepare` has set it up."""
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node(name, context=context)
    executor, done = SingleThreadedExecutor(context=context), threading.Event()
    executor.add_node(node)
    prepared = prepare(node)

    def spin():
        while not done.is_set():
            executor.spin_once(0.02)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield prepared
    finally:
        done.set()
        thread.join()
        node.destroy_node()
        context.shutdown()


def collect(node, kind, topic, qos=RELIABLE):
    messages = []
    node.create_subscription(kind, topic, messages.append, qos)
    return messages


def now(node):
    return node.get_clock().now().nanoseconds / 1e9


def publish_static(node, *edges):
    node.create_publisher(TFMessage, "/tf_static", names.LATCHED).publish(tf_message(0, edges))


def image(pixels, encoding, stamp, frame=OPTICAL, padding=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=77)
    return Image(
        header=header(stamp, frame),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=array("B", rows.tobytes()),
    )


def info(frame=OPTICAL, **fields):
    matrix = [FOCAL, 0, (WIDTH - 1) / 2, 0, FOCAL, (HEIGHT - 1) / 2, 0, 0, 1]
    fields = {"distortion_model": "plumb_bob", "d": [0.0] * 5} | fields
    return CameraInfo(
        header=header(0, frame), width=WIDTH, height=HEIGHT, k=np.array(matrix), **fields
    )


class Driver:
    """Publishes the scene, all red, as realsense-ros would, or in another form."""

    def __init__(self, node, qos=RELIABLE, color="rgb8", depth="16UC1", padding=0, topic=DEPTH):
        self._node, self._encodings, self._padding = node, (color, depth), padding
        self.colors = node.create_publisher(Image, COLOR, qos)
        self.depths = node.create_publisher(Image, topic, qos)
        self.infos = node.create_publisher(CameraInfo, INFO, qos)
        self.metres = depth_seen(BASE_FROM_CAMERA, rays())
        self.metres[:8] = np.nan

    def send_color(self, stamp):
        red = (200, 0, 0) if self._encodings[0] == "rgb8" else (0, 0, 200)
        pixels = np.full((HEIGHT, WIDTH, 3), red, np.uint8)
        self.infos.publish(info())
        self.colors.publish(image(pixels, self._encodings[0], stamp, padding=self._padding))

    def send_depth(self, stamp, frame=OPTICAL):
        pixels = self.metres.astype(np.float32)
        if self._encodings[1] == "16UC1":
            pixels = np.rint(1000 * np.nan_to_num(pixels)).astype(np.uint16)
        self.depths.publish(image(pixels, self._encodings[1], stamp, frame, self._padding))

    def send(self, stamp):
        self.send_color(stamp)
        self.send_depth(stamp)

    def close(self):
        for publisher in (self.colors, self.depths, self.infos):
            self._node.destroy_publisher(publisher)
