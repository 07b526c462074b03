"""The pyrealsense2 node, on librealsense's software device and on recordings."""

import subprocess
import sys
import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from camera_bench import (
    BASE_FROM_CAMERA,
    COLOR,
    DEPTH,
    INFO,
    OPTICAL,
    assert_grips_the_block,
    collect,
    depth_seen,
    now,
    rays,
    spinning,
    stack,
    write_cell,
)
from processes import until
from sensor_msgs.msg import CameraInfo, Image

from grasp_core.cell import CameraSettings
from grasp_core.errors import FaultError, InputError
from grasp_core.image_messages import seconds, to_frame
from grasp_core.pose import Pose
from grasp_ros.messages import Detection3DArray, to_grasps
from grasp_ros.tf import TransformBuffer

rs = pytest.importorskip("pyrealsense2")

from grasp_perception.realsense.device import RealSense  # noqa: E402
from grasp_perception.realsense.optics import to_intrinsics  # noqa: E402

SERIAL = "software-1"
METRES_PER_UNIT = 0.0001
DISTORTION = [0.12, -0.2, 0.001, -0.002, 0.05]
# Far more askew than a real camera, so that a transposed rotation or a missed offset shows.
DEPTH_FROM_COLOR = Pose.from_rpy((-0.015, 0.001, 0.004), (0.02, -0.03, 0.01))
METADATA = rs.frame_metadata_value


def lens(width, focal, model=rs.distortion.brown_conrady, coefficients=(0,) * 5):
    made = rs.intrinsics()
    made.width, made.height, made.ppx, made.ppy = width, 480, (width - 1) / 2, 239.5
    made.fx, made.fy, made.model, made.coeffs = focal, focal, model, coefficients
    return made


class SoftwareCamera:
    """Looks at the block, with its colour sensor at BASE_FROM_CAMERA."""

    def __init__(self, serial=SERIAL, rate=15):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, serial)
        metres = depth_seen(BASE_FROM_CAMERA @ DEPTH_FROM_COLOR.inverse(), rays(848, 480, 424))
        units = np.rint(metres / METRES_PER_UNIT).astype(np.uint16)
        red = np.full((480, 640, 3), (200, 0, 0), np.uint8)
        color_lens = lens(640, 615, coefficients=DISTORTION)
        self.streams = [
            self._add(rs.stream.depth, rs.format.z16, lens(848, 424), units, rate),
            self._add(rs.stream.color, rs.format.rgb8, color_lens, red, rate),
        ]
        (depth_sensor, depth, _), (_, color, _) = self.streams
        depth_sensor.add_read_only_option(rs.option.depth_units, METRES_PER_UNIT)
        color_from_depth, extrinsics = DEPTH_FROM_COLOR.inverse(), rs.extrinsics()
        extrinsics.rotation = color_from_depth.rotation.T.ravel().tolist()
        extrinsics.translation = color_from_depth.position.tolist()
        depth.register_extrinsics_to(color, extrinsics)
        self.device.create_matcher(rs.matchers.default)
        self._sent = 0

    def _add(self, kind, form, intrinsics, pixels, rate):
        sensor, stream = self.device.add_sensor(kind.name), rs.video_stream()
        stream.type, stream.uid, stream.fmt, stream.fps = kind, kind.value, form, rate
        stream.width, stream.height, stream.bpp = intrinsics.width, 480, pixels[0, 0].nbytes
        stream.intrinsics = intrinsics
        return sensor, sensor.add_video_stream(stream), pixels

    def send(self, at, domain=rs.timestamp_domain.global_time, **metadata):
        self._sent += 1
        for sensor, profile, pixels in self.streams:
            frame = rs.software_video_frame()
            frame.pixels, frame.bpp, frame.stride = pixels, pixels[0, 0].nbytes, pixels[0].nbytes
            frame.profile, frame.depth_units = profile.as_video_stream_profile(), METRES_PER_UNIT
            frame.frame_number, frame.timestamp, frame.domain = self._sent, 1000 * at, domain
            for key, value in metadata.items():
                sensor.set_metadata(getattr(METADATA, key), value)
            sensor.on_video_frame(frame)


@pytest.fixture
def connect():
    """Opens the first of some software cameras, or the one that `serial` names."""
    opened, present = [], []

    def open_camera(*cameras, serial=SERIAL):
        context = rs.context()
        # A context forgets a software device unless something else holds its entry.
        context.set_devices_changed_callback(lambda event: present.append(event.get_new_devices()))
        for camera in cameras:
            camera.device.add_to(context)
        opened.append(RealSense(CameraSettings(serial=serial), context))
        return opened[-1]

    yield open_camera
    for camera in opened:
        camera.close()


def record(path, frames):
    camera = SoftwareCamera()
    recorder = rs.recorder(str(path), camera.device)
    sensors = recorder.query_sensors()
    for sensor, (_, profile, _) in zip(sensors, camera.streams, strict=True):
        sensor.open(profile)
        sensor.start(lambda frame: None)
    for number in range(frames):
        camera.send(1000 + number / 15)
        time.sleep(1 / 15)
    for sensor in sensors:
        sensor.stop()
        sensor.close()
    return path


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recording") / "block.db3", 5)


def cell_playing(path, folder):
    return write_cell(folder, camera={"driver": "pyrealsense2", "recording": str(path)})


class Listener:
    def __init__(self, node):
        self.node, self.transforms = node, TransformBuffer(node)
        self.colors, self.depths = collect(node, Image, COLOR), collect(node, Image, DEPTH)
        self.infos = collect(node, CameraInfo, INFO)
        self.grasps = collect(node, Detection3DArray, "/hand_eye/grasps")

    def frame(self):
        until(lambda: self.colors and self.depths and self.infos)
        return to_frame(self.colors[-1], self.depths[-1], self.infos[-1], None)

    def link_from(self, frame):
        def found():
            try:
                return self.transforms.lookup("camera_link", frame, 0)
            except FaultError:
                return None

        return until(found)


def test_a_recording_gives_true_depth_frames_and_grasps(recording, tmp_path):
    cell = cell_playing(recording, tmp_path)
    with spinning("listener", Listener) as heard:
        started = now(heard.node)
        with stack(cell, tmp_path, "camera", "detector", "hand_eye"):
            grasps, frame = until(lambda: heard.grasps)[0], heard.frame()
            until(lambda: len(heard.colors) > 10)  # twice the recording's length
            link_from_color = heard.link_from(OPTICAL)
            link_from_depth = heard.link_from("camera_depth_optical_frame")
        ended = now(heard.node)

    assert_grips_the_block(to_grasps(grasps)[0].pose)
    stamps = [seconds(color.header.stamp) for color in heard.colors]
    assert stamps == sorted(set(stamps))
    assert started < stamps[0] < stamps[-1] < ended
    assert (heard.colors[0].encoding, heard.depths[0].encoding) == ("rgb8", "16UC1")
    assert (frame.rgb == (200, 0, 0)).all()
    assert frame.intrinsics.distortion == pytest.approx(DISTORTION, abs=1e-3)

    pixels = np.indices((640, 480), float).T.reshape(-1, 1, 2)
    flat = cv2.undistortPoints(pixels, frame.intrinsics.matrix, np.array(DISTORTION))
    true = depth_seen(BASE_FROM_CAMERA, np.dstack([flat.reshape(480, 640, 2), np.ones((480, 640))]))
    assert (np.abs(frame.depth - true) < 0.0011).mean() > 0.98

    assert link_from_depth.position == pytest.approx(0)
    assert link_from_depth.rotation[:, 2] == pytest.approx((1, 0, 0))  # the link's x is forward
    assert link_from_depth.rotation[:, 0] == pytest.approx((0, -1, 0))
    published = (link_from_depth.inverse() @ link_from_color).as_matrix()
    assert published == pytest.approx(DEPTH_FROM_COLOR.as_matrix(), abs=1e-5)


def test_a_short_recording_keeps_looping(tmp_path):
    settings = CameraSettings(recording=str(record(tmp_path / "short.db3", 2)))
    with closing(RealSense(settings, rs.context())) as camera:
        assert len({until(camera.poll).exposed for _ in range(50)}) == 50


def test_a_d435s_own_bag_plays(data, tmp_path):
    cell = cell_playing(data / "rgbd/d435_bag/single_depth_color_640x480.bag", tmp_path)
    with spinning("listener", Listener) as heard, stack(cell, tmp_path, "camera"):
        frame, link_from_color = heard.frame(), heard.link_from(OPTICAL)
    assert frame.intrinsics.fx == pytest.approx(613.2, abs=0.1)
    assert (frame.depth > 0).mean() > 0.5
    assert link_from_color.position == pytest.approx((0, 0.015, 0), abs=0.001)  # as in its URDF


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ({"frame_timestamp": 508_000, "sensor_timestamp": 500_000}, 1999.992),
        ({"frame_timestamp": 3000, "sensor_timestamp": 2**32 - 5000}, 1999.992),
        ({}, 2000),
        ({"domain": rs.timestamp_domain.hardware_clock, "time_of_arrival": 7_000_000}, 6999.9333),
    ],
)
def test_a_live_frame_is_stamped_at_its_exposure(connect, sent, expected):
    device = SoftwareCamera()
    camera = connect(device)
    device.send(2000, **sent)
    assert until(camera.poll).exposed == pytest.approx(expected, abs=1e-4)


def test_a_camera_that_goes_quiet_is_a_fault(connect):
    device = SoftwareCamera()
    camera = connect(SoftwareCamera("software-2"), device)
    device.send(2000)
    assert np.median(until(camera.poll).depth_mm) == 500
    with pytest.raises(FaultError, match="USB cable"):
        until(camera.poll)


@pytest.mark.parametrize("serial", ["", "software-3"])
def test_one_of_two_cameras_must_be_named(connect, serial):
    with pytest.raises(InputError, match="software-1, software-2"):
        connect(SoftwareCamera(), SoftwareCamera("software-2"), serial=serial)


def test_a_camera_without_the_modes_is_told_to_use_usb_3(connect):
    with pytest.raises(FaultError, match="USB 3"):
        connect(SoftwareCamera(rate=6))


@pytest.mark.parametrize(
    "model", ["brown_conrady", "inverse_brown_conrady", "modified_brown_conrady"]
)
def test_the_intrinsics_project_as_librealsense_does(model):
    made = lens(640, 615, getattr(rs.distortion, model), DISTORTION)
    points = rays(640, 480, 615)[::37, ::41].reshape(-1, 3)
    expected = [rs.rs2_project_point_to_pixel(made, point) for point in points.tolist()]
    assert to_intrinsics(made).project(points) == pytest.approx(np.array(expected), abs=0.05)


def test_a_fisheye_is_refused():
    with pytest.raises(InputError, match="kannala_brandt4"):
        to_intrinsics(lens(640, 200, rs.distortion.kannala_brandt4))


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_cut_off_recording_is_refused(recording, tmp_path, share):
    whole, cut = recording.read_bytes(), tmp_path / "cut.db3"
    cut.write_bytes(whole[: int(share * len(whole))])
    with (
        pytest.raises(InputError, match="whole RealSense recording"),
        closing(RealSense(CameraSettings(recording=str(cut)), rs.context())),
    ):
        pass


@pytest.mark.parametrize(
    ("camera", "first", "words"),
    [
        ({"serial": "absent"}, "", "connected"),
        ({"recording": "absent.bag"}, "", "There is no recording"),
        ({}, "import sys; sys.modules['pyrealsense2'] = None;", ".[realsense]"),
    ],
)
def test_a_node_that_cannot_start_says_why_in_one_line(tmp_path, camera, first, words):
    cell = write_cell(tmp_path, camera={"driver": "pyrealsense2", **camera})
    program = f"{first}from grasp_perception.realsense import main; main()"
    arguments = ["--ros-args", "--disable-external-lib-logs", "-p", f"cell:={cell}"]
    ended = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=60
    )
    assert ended.returncode in (1, 2)
    (line,) = ended.stderr.splitlines()
    assert words in line
