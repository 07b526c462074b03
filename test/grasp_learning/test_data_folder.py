import math
import pickle
import tempfile
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from grasp_core.errors import InputError
from grasp_learning.data import read_folder

# An opening of 50 along (4, 3), and jaws of 10.
CPOS = "10.5 10\n50.5 40\n44.5 48\n4.5 18\n"
GRASP = (27.5, 29, 50, 10, math.atan2(3, 4))
NO_NUMBER = "NaN NaN\n1 1\n2 2\nNaN NaN\n"
NO_AREA = "1 1\n1 1\n2 2\n2 2\n"
ROTATED = "<robndbox><cx>30</cx><cy>20</cy><w>16</w><h>8</h><angle>3.5</angle></robndbox>"
UPRIGHT = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>30</ymax></bndbox>"
RGB = np.full((48, 64, 3), (200, 100, 50), np.uint8)
TABLE = np.ones((48, 64), np.float32)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def only(folder, files):
    (example,) = read_folder(write(folder, files)).examples
    return example


def voc(*objects, filename="", name="cup"):
    body = "".join(f"<object><name>{name}</name>{each}</object>" for each in objects)
    return f"<annotation><filename>{filename}</filename>{body}</annotation>"


def cloud(rows, stated):
    return f"# .PCD v.7\nFIELDS x y z rgb index\nPOINTS {stated}\nDATA ascii\n" + "\n".join(rows)


def geometry(rectangle):
    return astuple(rectangle)[:5]


@pytest.mark.parametrize(
    "text",
    [
        CPOS,
        CPOS.strip(),
        "\ufeff" + CPOS.replace("\n", " \r\n"),
        CPOS.replace(" ", "\t").replace("\n", "\n\n"),
        CPOS.replace(" ", ","),
        CPOS.replace(" ", ", "),
        CPOS.replace(" ", ";").replace(".", ",") + ";\n",
        CPOS.replace(".", ","),
        CPOS.replace(" ", " , ").replace("\n", " # a corner, 1\n"),
        "\t" + CPOS.replace(" ", "\t\t"),
        CPOS.replace(" ", "\N{NO-BREAK SPACE}"),
        "Grasps of image 1\nx y\n" + CPOS + "# checked\n",
    ],
)
def test_cornell_corners_give_the_same_grasp_however_they_are_saved(tmp_path, text):
    (grasp,) = only(tmp_path, {"pcd0001r.png": RGB, "pcd0001cpos.txt": text}).grasps
    assert geometry(grasp) == pytest.approx(GRASP)


def test_nested_folders_are_read_in_order_without_their_other_files(tmp_path):
    files = {
        "z.txt": "0100 26 Remote pcdb_0013\n" * 2 + "123456\t7\n",
        "set/02/PCD123456R.JPG": RGB,
        "set/02/PCD123456CPOS.TXT": "",
        "set/01/pcd0100r.png": RGB,
        "set/01/pcd0100cpos.txt": CPOS,
        "set/01/pcd0100cneg.txt": CPOS * 2,
        "set/01/pcdb_0013r.png": RGB,
        "set/01/._pcd0100r.xml": b"\0\5\26\7",
        "set/package.xml": "<package/>",
    }
    write(tmp_path, files)
    (tmp_path / "set/circle").symlink_to(tmp_path / "set")
    first, second = read_folder(tmp_path / "set").examples
    assert (len(first.grasps), first.boxes, first.object_id) == (1, None, "26")
    assert (second.grasps, second.object_id) == ((), "7")
    assert first.snapshot().heights is None
    assert np.array_equal(first.snapshot().rgb, RGB)


def test_a_lone_z_txt_to_the_side_gives_the_object_ids(tmp_path):
    files = {"01/pcd0100r.png": RGB, "01/pcd0100cpos.txt": CPOS, "processedData/z.txt": "100 26"}
    assert only(tmp_path, files).object_id == "26"


def test_boxes_keep_their_grasps_when_unusable_labels_are_dropped(tmp_path):
    files = {
        "pcd0001r.png": RGB,
        "pcd0001cpos.txt": NO_NUMBER + CPOS + NO_AREA + CPOS,
        "pcd0001r.xml": voc(ROTATED + "<grasps>0 3</grasps>", ROTATED.replace("16", "0")),
    }
    data_set = read_folder(write(tmp_path, files))
    (example,) = data_set.examples
    assert (len(example.grasps), data_set.skipped) == (2, 3)
    assert [box.grasps for box in example.boxes] == [(1,)]
    assert {pickle.loads(pickle.dumps(example))} == {example}


def test_a_point_cloud_gives_heights_from_its_ranges(tmp_path):
    table = [f"600 0 800 0 {index}" for index in range(0, 480 * 640, 97)]
    files = {
        "pcd0001r.png": np.zeros((480, 640, 3), np.uint8),
        "pcd0001cpos.txt": CPOS,
        "pcd0001.txt": cloud([*table, f"0 -570 760 0 {200 * 640 + 300}"], len(table) + 1),
    }
    heights = only(tmp_path, files).snapshot().heights
    assert heights[[200, 300], [300, 200]] == pytest.approx([0.05, 0], abs=1e-6)


def test_jacquard_angles_are_clockwise_and_perfect_depth_is_preferred(tmp_path):
    files = {
        "1a9f/0_1a9f_RGB.png": RGB,
        "1a9f/0_1a9f_grasps.txt": "30;20;-30;16;4\n",
        "1a9f/0_1a9f_stereo_depth.tiff": TABLE,
    }
    assert only(tmp_path, files).depth.name == "0_1a9f_stereo_depth.tiff"
    example = only(tmp_path, {"1a9f/0_1a9f_perfect_depth.tiff": TABLE})
    assert (example.depth.name, example.object_id) == ("0_1a9f_perfect_depth.tiff", "1a9f")
    assert geometry(example.grasps[0]) == pytest.approx((30, 20, 16, 4, math.radians(150)))


@pytest.mark.parametrize(
    ("xml", "image", "filename"),
    [
        ("a.xml", "a.png", "stale.png"),
        ("a.XML", "b.jpeg", "b"),
        ("a.xml", "b.png", "C:\\photos\\B.png"),
        ("Annotations/a.xml", "JPEGImages/a.jpg", ""),
    ],
)
def test_voc_boxes_find_their_image(tmp_path, xml, image, filename):
    text = voc(ROTATED, UPRIGHT + "<difficult>1</difficult>", filename=filename, name=" Tea  Cup")
    example = only(tmp_path, {xml: "\ufeff" + text, image: RGB})
    rotated, upright = example.boxes
    assert (example.image, example.grasps) == (tmp_path / image, None)
    assert geometry(rotated.rectangle) == pytest.approx((30, 20, 16, 8, 3.5 - math.pi))
    assert geometry(upright.rectangle) == (25, 25, 30, 10, 0)
    assert (rotated.difficult, upright.difficult) == (False, True)
    assert rotated.rectangle.label == "tea_cup"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("pcd0002cpos.txt", CPOS, "has no image"),
        ("0_a_grasps.txt", "", "has no image"),
        ("pcd0001cpos.txt", "#N/A;2;3;4;5\n" + CPOS, "line 1"),
        ("a.xml", voc(), "has no image"),
        ("pcd0001cpos.txt", CPOS + "1 2\n", "cut off"),
        ("pcd0001cpos.txt", CPOS[:-4], "line 4"),
        ("pcd0001cpos.txt", CPOS[:-2], "cut off"),
        ("pcd0001cpos.txt", "<html>Not found</html>", "no row"),
        ("pcd0001cpos.txt", CPOS.encode("utf-16"), "UTF-8"),
        ("pcd0001cpos.txt", b" " * 5_000_001, "limit of 5,000,000"),
        ("pcd0001r.xml", voc(ROTATED)[:-9], "cut off"),
        ("pcd0001r.xml", voc(""), "no <robndbox>"),
        ("pcd0001r.xml", voc(ROTATED, name=""), "no <name>"),
        ("pcd0001r.xml", voc(ROTATED.replace("3.5", "45")), "radians"),
        ("pcd0001r.xml", voc(ROTATED.replace("3.5", "")), "<angle>"),
        ("pcd0001r.xml", voc(ROTATED + "<grasps>1</grasps>"), "names grasp 1"),
        ("pcd0001r.xml", voc(ROTATED + "<grasps>-1</grasps>"), "whole numbers"),
        ("pcd0001d.tiff", TABLE[:24], "64 x 24"),
        ("pcd0001d.tiff", TABLE * 0, "no readings"),
        ("pcd0001.txt", cloud(["1 2 3 0 4"], 2), "cut off"),
        ("pcd0001.txt", cloud(["1 2 3 0 307200"], 1), "outside"),
        ("z.txt", "1 26\n1 27\n", "second object"),
        ("z.txt", "1 26\n2", "cut off"),
        ("z.txt", "1O 26\n1 26", "line 1"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError) as error:
        only(tmp_path, {"pcd0001r.png": RGB, "pcd0001cpos.txt": CPOS, name: content}).snapshot()
    (message,) = str(error.value).splitlines()
    assert str(tmp_path / name) in message
    assert cause in message.replace(str(tmp_path), "")


def test_a_missing_or_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no labels"):
        read_folder(tmp_path)
    with pytest.raises(InputError, match="absent: No such file"):
        read_folder(tmp_path / "absent")


@given(st.floats(-99, 999), st.floats(-99, 999), st.floats(1, 200), st.floats(-6, 6))
def test_the_three_formats_agree_on_a_rectangle(x, y, width, angle):
    offsets = np.array([-width - 9j, width - 9j, width + 9j, -width + 9j]) / 2
    corners = complex(x, y) + offsets * np.exp(1j * angle)
    tags = {"cx": x, "cy": y, "w": width, "h": 9, "angle": angle}
    box = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items())
    files = {
        "0_a_RGB.png": b"",
        "0_a_grasps.txt": f"{x};{y};{math.degrees(angle)};{width};9",
        "pcd0001r.png": b"",
        "pcd0001cpos.txt": "".join(f"{each.real} {each.imag}\n" for each in corners),
        "pcd0001r.xml": voc(f"<robndbox>{box}</robndbox>"),
    }
    with tempfile.TemporaryDirectory() as folder:
        jacquard, cornell = read_folder(write(Path(folder), files)).examples
    for found in (jacquard.grasps[0], cornell.grasps[0], cornell.boxes[0].rectangle):
        assert geometry(found)[:4] == pytest.approx((x, y, width, 9), abs=1e-6)
        assert math.sin(found.angle - angle) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("name", ["pcd1cpos.txt", "0_a_grasps.txt", "pcd1r.xml", "z.txt"])
@given(st.integers(0, 150), st.integers(0, 4), st.sampled_from(["inf", "1e999"]) | st.text())
def test_a_damaged_label_file_is_read_or_refused(name, start, length, junk):
    files = {
        "pcd1cpos.txt": CPOS * 4,
        "0_a_grasps.txt": "30;20;-30;16;4\n" * 9,
        "pcd1r.xml": voc(ROTATED),
        "z.txt": "1 26 Remote pcdb_0013\n" * 6,
    }
    files[name] = files[name][:start] + junk + files[name][start + length :]
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        write(Path(folder), {"pcd1r.png": b"", "0_a_RGB.png": b"", **files})
        for example in read_folder(Path(folder)).examples:
            assert np.isfinite([geometry(grasp) for grasp in example.grasps]).all()


def test_the_cornell_copies_hold_what_their_notes_say(data):
    native, crops = read_folder(data / "cornell"), read_folder(data / "cornell_crops")
    assert (len(native.examples), native.skipped) == (45, 3)
    assert len({example.object_id for example in native.examples}) == 23
    assert len({example.object_id for example in crops.examples}) == 202
    assert sum(len(example.grasps) for example in crops.examples) == 3440
