import json

import numpy as np
import pytest
from PIL import Image
from table_scenes import box, frame_of

INFO = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [615, 0, 319.5, 0, 615, 239.5, 0, 0, 1]}
"""
ECHOED = "height: 480\nwidth: 640\nk: [615, 0, 319.5, 0, 615, 239.5, 0, 0, 1]\n---\n"


@pytest.fixture
def files(tmp_path):
    frame = frame_of([box((0.03, 0.1, 0.04), 0.05)])
    millimetres = np.rint(frame.depth * 1000).astype(np.uint16)
    noise = np.random.default_rng(0).integers(0, 255, frame.rgb.shape, np.uint8)
    Image.fromarray(noise).save(tmp_path / "color.jpg")
    Image.fromarray(millimetres).save(tmp_path / "depth.png")
    Image.fromarray(millimetres[::2, ::2]).save(tmp_path / "small.png")
    np.save(tmp_path / "depth.npy", frame.depth[..., None])
    np.save(tmp_path / "nan.npy", frame.depth * np.nan)
    for name in ("color.jpg", "depth.png", "depth.npy"):
        content = (tmp_path / name).read_bytes()
        (tmp_path / f"cut_{name}").write_bytes(content[: len(content) // 2])
    (tmp_path / "info.yaml").write_text(INFO)
    (tmp_path / "echoed.yaml").write_text(ECHOED)
    (tmp_path / "k.txt").write_text("Camera 2;;\r\n615;0;319,5\r\n0;615;239,5\r\n\r\n0;0;1\r\n")
    (tmp_path / "hd.yaml").write_text(INFO.replace("640", "848").replace("319.5", "423.5"))
    (tmp_path / "hd.txt").write_text("920 0 639.5 0 920 359.5 0 0 1")
    return tmp_path


@pytest.mark.parametrize(
    ("depth", "info"),
    [("depth.png", "info.yaml"), ("depth.npy", "echoed.yaml"), ("depth.png", "k.txt")],
)
def test_grasps_are_in_the_camera_frame(grasp, files, depth, info):
    done = grasp("detect", "color.jpg", depth, "--intrinsics", info, "--json", "--out", "out.png")
    report = json.loads(done.stdout)
    best, scores = report["grasps"][0], [each["score"] for each in report["grasps"]]
    x, y, z = best["position"]
    assert (x, z) == pytest.approx((0.05, 0.575), abs=0.01) and abs(y) < 0.045  # along the bar
    assert best["pixel"] == pytest.approx((319.5 + 615 * x / z, 239.5 + 615 * y / z))
    assert scores == sorted(scores, reverse=True) and report["detect_ms"] > 0
    assert Image.open(files / "out.png").size == (640, 480)


def test_no_depth_gives_no_grasps_and_the_reason(grasp, files):
    done = grasp("detect", "color.jpg", "nan.npy", "--intrinsics", "info.yaml")
    assert done.returncode == 0 and "No grasps" in done.stdout and "no depth" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.jpg depth.png --intrinsics info.yaml", "No such file"),
        ("cut_color.jpg depth.png --intrinsics info.yaml", "cut off"),
        ("color.jpg cut_depth.png --intrinsics info.yaml", "cut off"),
        ("color.jpg cut_depth.npy --intrinsics info.yaml", "cut off"),
        ("depth.png color.jpg --intrinsics info.yaml", "colour first"),
        ("color.jpg small.png --intrinsics info.yaml", "depth is 320 x 240"),
        ("color.jpg depth.png --intrinsics hd.yaml", "for 848 x 480"),
        ("color.jpg depth.png --intrinsics hd.txt", "principal point"),
        ("color.jpg depth.png --intrinsics info.yaml --depth-scale 1", "depth scale"),
        ("color.jpg depth.npy --intrinsics info.yaml --depth-scale 0.001", "depth scale"),
        ("color.jpg depth.png --intrinsics info.yaml --mask small.png", "mask"),
        ("color.jpg depth.png --intrinsics info.yaml --gripper claw", "Choose from"),
        ("color.jpg depth.png", "--intrinsics"),
    ],
)
def test_bad_input_gets_one_line(grasp, files, arguments, message):
    done = grasp("detect", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
