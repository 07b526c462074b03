"""The detectors with networks, and the steps that they share."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from real_frames import real_frames
from table_scenes import CAMERA, box, frame_of, looking_at_origin

from grasp_bringup.bench import run_scene
from grasp_core import image_files
from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.grasp import lift
from grasp_core.gripper import load_gripper
from grasp_core.height_map import map_workspace
from grasp_core.rectangle import Rectangle
from grasp_core.shapes import Volume
from grasp_perception import RectangleDetector, View, load_detector
from grasp_perception.learned.fitting import Fitter
from grasp_perception.learned.overhead import Overhead
from grasp_perception.learned.owners import Owners
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.learned.weights import METADATA_KEY, SHIPPED

NAMES = ["ppm", "centernet", "roi"]
WORKSPACE = Volume(min=(-0.2, -0.2, 0), max=(0.2, 0.2, 0.3))


def red_boxes(boxes, pose, **keys):
    frame = frame_of(boxes, pose, **keys)
    raised = frame.depth < frame_of([], pose, **keys).depth - 1e-4
    return replace(frame, rgb=np.where(raised[..., None], np.uint8([200, 30, 30]), frame.rgb))


@settings(max_examples=8)
@given(st.floats(0.4, 1.1), st.floats(0, 0.6), st.floats(-0.08, 0.08))
def test_the_overhead_picture_is_the_same_from_any_camera(distance, tilt, x):
    frame = red_boxes([box((0.1, 0.04, 0.03), x, 0.03)], looking_at_origin(distance, tilt))
    heights = map_workspace(frame, WORKSPACE)
    overhead = Overhead(View(frame, heights, heights.objects()))
    snapshot = overhead.snapshot
    truth = Rectangle(x, 0.03, 0.1, 0.04, 0).moved(overhead.pixels_from_table).mask(snapshot.shape)
    for seen in (snapshot.rgb[..., 0] > 165, snapshot.heights > 0.015):
        assert (seen & truth).sum() / (seen | truth).sum() > 0.75


def fit(boxes, rectangle, gripper="robotiq_2f85"):
    camera = looking_at_origin()
    heights = map_workspace(frame_of(boxes, camera), WORKSPACE)
    found = Fitter(load_gripper(gripper)).fit([rectangle], heights)
    return [lift(grasp, camera) for grasp in found.grasps], found.rejected


@settings(max_examples=10)
@given(st.floats(0, np.pi), st.floats(0.015, 0.06), st.floats(0.03, 0.1))
def test_a_rectangle_becomes_a_grasp_down_the_objects_sides(yaw, width, height):
    rectangle = Rectangle(0.02, 0, width + 0.02, 0.03, yaw, 0.8, "bar")
    (grasp,), _ = fit([box((width, 0.1, height), 0.02, 0, yaw)], rectangle)
    assert grasp.pose.position[:2] == pytest.approx((0.02, 0), abs=0.004)
    assert abs(grasp.pose.rotation[:, 0] @ (np.cos(yaw), np.sin(yaw), 0)) > 0.999
    assert 0.015 < height - (grasp.pose.position[2] - 0.019) < 0.045  # the fingertips' depth
    assert grasp.width == pytest.approx(width, abs=0.008) and width < grasp.opening <= 0.085
    assert (grasp.score, grasp.label) == (pytest.approx(0.8, abs=0.1), "bar")


def test_the_fingers_stop_above_a_neighbour_or_the_rectangle_is_dropped():
    tall, rectangle = box((0.03, 0.1, 0.06)), Rectangle(0, 0, 0.05, 0.03, 0)
    (grasp,), _ = fit([tall, box((0.06, 0.1, 0.048), 0.045)], rectangle)
    assert 0.048 < grasp.pose.position[2] - 0.019 < 0.056 and grasp.score < 1
    assert fit([box((0.15, 0.1, 0.06))], rectangle)[1]["no room for the fingers"] == 1
    assert fit([tall], replace(rectangle, x=0.1))[1]["nothing between the fingers"] == 1
    (wide_open,), _ = fit([tall], rectangle, "pneumatic")
    assert wide_open.opening == pytest.approx(0.08)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("distance", "tilt", "rows"), [(0.4, 0, 240), (0.7, 0.5, 480), (1, 0, 720)]
)
def test_a_bar_is_held_across_from_near_and_far(name, distance, tilt, rows):
    camera, intrinsics = looking_at_origin(distance, tilt), CAMERA.resized(rows * 4 // 3, rows)
    bar = box((0.12, 0.03, 0.03), 0.04, -0.02, 1.0)
    frame = red_boxes([bar], camera, with_pose=False, camera=intrinsics)
    detection = load_detector(name).detect(frame)
    on_bar = bar.pose.inverse() @ camera @ detection.grasps[0].pose
    assert (np.abs(on_bar.position) < (0.04, 0.006, 0.02)).all()
    assert abs(on_bar.rotation[1, 0]) > np.cos(np.radians(15))
    assert detection.draw_maps().std() > 0


@pytest.mark.parametrize("name", NAMES)
def test_a_mask_names_the_target(name):
    frame = red_boxes([box((0.03, 0.08, 0.04), x) for x in (-0.1, 0.1)], looking_at_origin())
    mask = np.indices(frame.depth.shape)[1] < 320
    grasps = load_detector(name).detect(frame, mask).grasps
    assert grasps and all(grasp.pose.position[0] < -0.05 for grasp in grasps)


@pytest.mark.parametrize("name", NAMES)
def test_the_best_grasp_on_a_real_pile_is_on_an_object(data, name):
    folder = data / "rgbd/table_overhead"
    for k, frame in enumerate(real_frames(data, folder.name)):
        best = load_detector(name).detect(frame).grasps[0]
        u, v = np.rint(frame.intrinsics.project(best.pose.position)[0]).astype(int)
        assert image_files.read_mask(folder / f"objects_{k}.png")[
            v - 3 : v + 4, u - 3 : u + 4
        ].any()


def test_roi_picks_its_target_and_nothing_else():
    cell = load_cell(detector="roi", objects="tools", layout="scatter", n=8, target="Glue stick")
    record = run_scene(cell.model_copy(update={"planner": "embedded"}), 0)
    assert [(it.grasp.label, it.verdict.delivered) for it, _ in record.attempts] == [
        ("glue_stick", ("glue_stick",))
    ]
    assert "no glue_stick in sight" in record.result.ending


def test_a_grasp_on_what_lies_across_an_object_is_not_that_objects():
    under, over = Rectangle(64, 64, 90, 30, 0, label="a"), Rectangle(84, 64, 80, 12, 1.2, label="b")
    heights = np.maximum(0.01 * under.mask((128, 128)), 0.03 * over.mask((128, 128)))
    snapshot = Snapshot(np.zeros((128, 128, 3), np.uint8), heights.astype(np.float32))
    free_end, crossing = (Rectangle(x, 64, 20, 10, np.pi / 2) for x in (40, 84))
    both, alone = Owners(snapshot, [under, over]), Owners(snapshot, [under])
    assert (both.of(free_end), both.of(crossing), alone.of(crossing)) == (under, over, None)


def test_detection_imports_no_torch_and_starts_no_telemetry(tmp_path):
    program = (
        "import sys, numpy; from grasp_perception import RectangleDetector; "
        "RectangleDetector('roi').detect(numpy.zeros((64, 64, 3), 'uint8')); "
        "print(sorted({'torch', 'onnxruntime'} & set(sys.modules)))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], env={"HOME": tmp_path})
    assert loaded == b"['onnxruntime']\n"
    assert not list(tmp_path.iterdir())  # telemetry begins by saving an identifier there


def test_what_cannot_work_is_refused_at_the_start(tmp_path):
    (tmp_path / "cut.onnx").write_bytes((SHIPPED / "ppm.onnx").read_bytes()[:-1000])
    onnx = pytest.importorskip("onnx")
    model = onnx.load(SHIPPED / "ppm.onnx")
    design = json.loads(model.metadata_props[0].value)
    for name, facts in (
        ("newer", {METADATA_KEY: json.dumps(design | {"format": 2})}),
        ("bare", {}),
    ):
        onnx.helper.set_model_props(model, facts)
        onnx.save(model, tmp_path / f"{name}.onnx")
    for name, keys, cause in [
        ("ppm", {"weights": tmp_path / "cut.onnx"}, "cut off"),
        ("ppm", {"weights": tmp_path / "bare.onnx"}, "another program's"),
        ("ppm", {"weights": tmp_path / "newer.onnx"}, "format"),
        ("ppm", {"weights": tmp_path}, r"no weights at .*ppm\.onnx"),
        ("roi", {"weights": SHIPPED / "ppm.onnx"}, "of ppm, not roi_boxes or roi_grasps"),
        ("roi", {"target": "spanner"}, "No target 'spanner'. Choose from: glue_stick, hammer"),
        ("ppm", {"target": "hammer"}, "takes no target"),
        ("antipodal", {"weights": SHIPPED}, "takes no weights"),
        ("centernet", {"gripper": "suction"}, "is for fingers"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_detector(name, **keys)
    with pytest.raises(InputError, match="uint8 RGB"):
        RectangleDetector("ppm").detect(np.zeros((64, 64)))
