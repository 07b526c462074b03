"""A camera's topics, through the real detector node."""

import os
import re
import subprocess
import sys
import time
from contextlib import closing
from itertools import count, product

import numpy as np
import pytest
from camera_bench import (
    BASE_FROM_CAMERA,
    HEIGHT,
    OPTICAL,
    RELIABLE,
    WIDTH,
    Driver,
    assert_grips_the_block,
    collect,
    image,
    info,
    publish_static,
    spinning,
    stack,
    write_cell,
)
from diagnostic_msgs.msg import DiagnosticArray
from processes import until
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from rclpy.qos import qos_profile_sensor_data, qos_profile_system_default
from sensor_msgs.msg import Image

from grasp_core.errors import InputError
from grasp_core.files import config_dir
from grasp_core.image_messages import seconds, to_frame
from grasp_ros.messages import Detection3DArray, to_grasps

QOS = {"reliable": RELIABLE, "best_effort": qos_profile_sensor_data}
STAMPS = count(1000)

# A slow detector that finds nothing, and reports the colour that it was shown.
PROBE = """
import time
from grasp_core.grasp import Detection
class Probe:
    def __init__(self, gripper):
        pass
    def propose(self, view):
        time.sleep(0.2)
        return Detection([], {"red": int(view.frame.rgb[..., 0].min()) + 1})
"""


class Bench:
    def __init__(self, node):
        self.node = node
        self.grasps = collect(node, Detection3DArray, "/detector/grasps")
        self.statuses = collect(node, DiagnosticArray, "/diagnostics")
        self._parameters = AsyncParameterClient(node, "detector")
        publish_static(node, ("base_link", OPTICAL, BASE_FROM_CAMERA))

    def answer(self, driver):
        """Streams until the detector has answered one of these frames."""
        first, sent = next(STAMPS), 0

        def answered():
            nonlocal sent
            if time.monotonic() - sent > 0.1:
                sent = time.monotonic()
                driver.send(next(STAMPS))
            return self.since(self.grasps, first) and self.since(self.statuses, first)

        until(answered)
        return self.grasps[-1], self.statuses[-1].status[0]

    def since(self, messages, stamp):
        return [each for each in messages if seconds(each.header.stamp) >= stamp]

    def answered(self, since):
        return [at for each in self.grasps if (at := seconds(each.header.stamp)) >= since]

    def switch(self, name, parameter="detector"):
        assert self._parameters.wait_for_services(30)
        future = self._parameters.set_parameters([Parameter(parameter, value=name)])
        until(future.done)
        return future.result().results[0]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera")
    with pytest.MonkeyPatch.context() as patch:
        (folder / "probe.py").write_text(PROBE)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        detector = stack(write_cell(folder), folder, "detector")
    with detector, spinning("bench", Bench) as bench:
        until(lambda: detector.finished() or "detector" in bench.node.get_node_names())
        yield bench


@pytest.fixture
def bench(running):
    assert running.switch("antipodal").successful
    return running


@pytest.fixture
def driver(bench):
    with closing(Driver(bench.node)) as driver:
        bench.answer(driver)
        yield driver


@pytest.mark.parametrize(
    ("depth", "color", "padding", "qos"),
    list(product(["16UC1", "32FC1"], ["rgb8", "bgr8"], [0, 7], QOS)),
)
def test_every_form_of_the_topics_gives_a_grasp_on_the_block(bench, depth, color, padding, qos):
    with closing(Driver(bench.node, QOS[qos], color, depth, padding)) as driver:
        grasps, _ = bench.answer(driver)
    assert grasps.header.frame_id == OPTICAL
    assert_grips_the_block(BASE_FROM_CAMERA @ to_grasps(grasps)[0].pose)


def test_the_qos_of_realsense_ros_is_heard(bench):
    with closing(Driver(bench.node, qos_profile_system_default)) as driver:
        assert bench.answer(driver)[0].detections


@pytest.mark.parametrize("color", ["rgb8", "bgr8"])
def test_a_detector_switched_in_while_running_sees_red_as_red(bench, color):
    assert bench.switch("probe:Probe").successful
    with closing(Driver(bench.node, color=color, padding=7)) as driver:
        grasps, status = bench.answer(driver)
    assert not grasps.detections
    assert {pair.key: pair.value for pair in status.values} == {"red": "201"}


def test_an_unknown_detector_is_refused_with_the_choices_and_the_old_one_goes_on(bench, driver):
    result = bench.switch("pmm")
    assert not result.successful
    assert re.match(r"No detector 'pmm'. Choose from: .*antipodal", result.reason)
    assert bench.answer(driver)[0].detections


def test_a_network_publishes_its_maps_and_roi_takes_a_target_while_running(bench, driver):
    maps = collect(bench.node, Image, "/detector/maps")
    assert "takes no target" in bench.switch("hammer", "target").reason
    assert bench.switch("roi").successful
    until(lambda: bench.answer(driver) and maps)
    assert_grips_the_block(BASE_FROM_CAMERA @ to_grasps(bench.answer(driver)[0])[0].pose)
    assert bench.switch("hammer", "target").successful
    grasps, status = bench.answer(driver)
    assert bench.switch("", "target").successful
    assert not grasps.detections and status.values[0].key == "no hammer in sight"


def test_only_images_of_one_instant_are_paired(bench, driver):
    lone, paired = next(STAMPS), next(STAMPS)
    driver.send_color(lone)
    driver.send_depth(lone + 0.033)
    time.sleep(0.5)  # time to answer them wrongly, before a newer frame hides that
    driver.send_depth(paired + 0.004)
    driver.send_color(paired)
    assert until(lambda: bench.answered(lone)) == [paired]


def test_depth_that_lags_by_a_frame_finds_its_colour(bench, driver):
    first = next(STAMPS)
    driver.send_color(first)
    driver.send_color(next(STAMPS))
    driver.send_depth(first)
    assert until(lambda: bench.answered(first)) == [first]


def test_a_slow_detector_skips_to_the_newest_frame(bench, driver):
    assert bench.switch("probe:Probe").successful
    stamps = [next(STAMPS) for _ in range(8)]
    for stamp in stamps:
        driver.send(stamp)
    until(lambda: bench.answered(stamps[-1]))
    answered = bench.answered(stamps[0])
    assert answered == sorted(set(answered))
    assert len(answered) < len(stamps)


def test_depth_that_is_not_aligned_gives_a_complaint_and_no_grasps(bench, driver):
    stamp = next(STAMPS)
    driver.send_color(stamp)
    driver.send_depth(stamp, "camera_depth_optical_frame")
    until(lambda: bench.since(bench.statuses, stamp))
    assert "aligned to colour" in bench.statuses[-1].status[0].message
    assert not bench.answered(stamp)


def messages(**changes):
    return {
        "color": image(np.zeros((HEIGHT, WIDTH, 3), np.uint8), "rgb8", 1),
        "depth": image(np.full((HEIGHT, WIDTH), 600, np.uint16), "16UC1", 1),
        "info": info(),
        "base_from_camera": None,
    } | changes


def test_big_endian_depth_is_read():
    depth = image(np.full((HEIGHT, WIDTH), 600, ">u2"), "16UC1", 1, padding=6)
    assert to_frame(**messages(depth=depth)).depth == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"depth": image(np.full((HEIGHT, WIDTH), 600, "f4"), "32FC1", 1)}, "depth scale"),
        ({"depth": image(np.ones((HEIGHT, WIDTH), np.uint8), "mono8", 1)}, "16UC1 or 32FC1"),
        ({"depth": image(np.ones((HEIGHT, WIDTH), np.uint16), "32FC1", 1)}, "bytes in rows"),
        ({"color": image(np.ones((HEIGHT, WIDTH), np.uint8), "jpeg", 1)}, "Cannot decode"),
        ({"color": image(np.ones((96, 128, 3), np.uint8), "rgb8", 1)}, "aligned to colour"),
        ({"info": info("camera_depth_optical_frame")}, "colour image's camera_info"),
        ({"info": info(distortion_model="equidistant", d=[0.0] * 4)}, "equidistant"),
    ],
)
def test_images_that_would_misplace_a_grasp_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        to_frame(**messages(**changes))


BEST_EFFORT_DRIVER = """
import array, rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("driver")
publisher = node.create_publisher(Image, "large", qos_profile_sensor_data)
frame = Image(data=array.array("B", bytes(640 * 480 * 3)))
def send():
    frame.height += 1
    publisher.publish(frame)
node.create_timer(1 / 15, send)
rclpy.spin(node)
"""


def test_the_transport_profile_delivers_large_best_effort_frames():
    profile = config_dir() / "dds/large_images.xml"
    environment = os.environ | {"FASTRTPS_DEFAULT_PROFILES_FILE": str(profile)}
    with (
        spinning("reader", lambda node: collect(node, Image, "large", QOS["best_effort"])) as got,
        subprocess.Popen([sys.executable, "-c", BEST_EFFORT_DRIVER], env=environment) as process,
    ):
        try:
            until(lambda: len(got) >= 15)
        finally:
            process.terminate()
    assert len(got) / (got[-1].height - got[0].height + 1) > 0.8
