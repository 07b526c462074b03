"""`grasp synthesize`, `grasp evaluate` and `grasp rectangles`, with the shipped weights."""

import json
from dataclasses import replace

import numpy as np
import pytest
from bar_pictures import bar, write_bars
from PIL import Image

from grasp_learning.data import read_folder
from grasp_learning.synthesis.writing import write


def report(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_synthetic_labels_lie_on_their_objects_and_roi_finds_them(grasp, tmp_path):
    options = ["--scenes", 2, "--objects", "tools", "--layout", "scatter", "--seed", 7, "--json"]
    totals = report(grasp("synthesize", "made", *options))
    examples = read_folder(tmp_path / "made").examples
    assert len(examples) == totals["images"] >= 4
    assert sum(len(example.grasps) for example in examples) == totals["grasps"] > 30
    for example in examples:
        heights = example.snapshot().heights
        for box in example.boxes:
            inside = box.rectangle.mask(heights.shape)
            assert (heights[inside] > 0.004).mean() > 0.15
            for index in box.grasps:
                assert example.grasps[index].jaccard(box.rectangle) > 0.03

    scores = report(grasp("evaluate", "made", "--detector", "roi", "--json"))
    assert scores["map"] > 0.85 and scores["accuracy"] > 0.7
    again = grasp("synthesize", "made", *options)
    assert again.returncode == 2 and "not empty" in again.stderr


def test_wrong_labels_are_missed_and_nan_labels_are_counted(grasp, tmp_path):
    folder = write_bars(tmp_path / "bars", 8)
    picture = bar(48, 48, 0.3)
    write(replace(picture, grasps=[replace(picture.grasps[0], angle=0.3)]), folder, 0)
    with (folder / "pcd0001cpos.txt").open("a") as labels:
        labels.write("NaN NaN\n1 2\n3 4\nNaN NaN\n")
    options = ["--detector", "ppm", "--split", "object", "--out", "out", "--grad-cam", "--json"]
    scores = report(grasp("evaluate", "bars", *options))
    assert (scores["accuracy"], scores["images"], scores["skipped_labels"]) == (7 / 8, 8, 1)
    assert sum(value < 1 for value in scores["folds"].values()) == 1
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"sweeps.png", "miss-pcd0000r.png", "attention-ppm-pcd0003r.png"} <= names


@pytest.mark.parametrize(("detector", "right"), [("ppm", 79), ("centernet", 78), ("roi", 76)])
def test_the_shipped_weights_grasp_real_objects_that_they_never_saw(grasp, data, detector, right):
    options = ["--detector", detector, "--fold", 0, "--views", 1, "--json"]
    scores = report(grasp("evaluate", data / "cornell_crops", *options))
    assert scores["images"] == 85 and scores["accuracy"] == pytest.approx(right / 85, abs=0.012)


def test_rectangles_come_from_colour_alone_in_the_images_own_pixels(grasp, tmp_path):
    picture = bar(300, 110, 0.5, shape=(336, 448))
    Image.fromarray(picture.snapshot.rgb).resize((896, 672)).save(tmp_path / "bar.png")
    best = report(grasp("rectangles", "bar.png", "--out", "out.png", "--json"))["rectangles"][0]
    assert np.hypot(best["x"] - 600, best["y"] - 220) < 30
    assert best["angle"] == pytest.approx(0.5 + np.pi / 2, abs=0.2) and 28 < best["width"] < 80


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            "evaluate bars --detector antipodal",
            "Choose from: centernet, clutternet, dope, parcel, ppm, roi",
        ),
        ("evaluate bars --detector dope", "with a labelled pose"),
        ("evaluate bars --detector parcel", "labelled parcel"),
        ("evaluate bars --detector ppm --weights absent.onnx", "no weights at absent.onnx"),
        ("evaluate absent --detector ppm", "absent"),
        ("evaluate bars --detector ppm --fold 5", "No fold 5"),
        ("synthesize made --objects toys", "No object set 'toys'"),
        ("synthesize made --gripper suction", "for fingers"),
    ],
)
def test_bad_input_gets_one_line(grasp, tmp_path, arguments, cause):
    write_bars(tmp_path / "bars", 2)
    done = grasp(*arguments.split())
    assert done.returncode == 2 and cause in done.stderr and done.stderr.count("\n") == 1
    assert not (tmp_path / "made").exists()
