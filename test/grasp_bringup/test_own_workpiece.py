"""From a user's mesh to weights that detect it, and the files on the way."""

import json
import shutil

import pytest
import trimesh

from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_learning.data import read_folder
from grasp_learning.synthesis.run import choose_scenes
from grasp_learning.synthesis.scenes import Plan
from grasp_perception import load_detector
from grasp_sim.objects import draw_items

SHORT = "--init shipped --epochs 1 --epoch-size 8 --batch 4 --no-validation --out run/maps"
PIN = trimesh.creation.cylinder(0.012, 0.09).apply_translation((0.3, 0, 0))


def report(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_mesh_with_its_symmetry_is_synthesised_learnt_and_scored(grasp, tmp_path):
    PIN.export(tmp_path / "pin.stl")
    options = ["--objects", "pin.stl", "--symmetry", "Z, X2", "--scenes", 1, "--json"]
    assert report(grasp("synthesize", "made", *options))["images"] == 10
    first = json.loads((tmp_path / "made/000000.labels.json").read_text())["poses"][0]
    assert first["name"] == "pin" and len(first["keypoints"]) == 9

    refused = grasp("evaluate", "made", "--detector", "dope")
    assert refused.returncode == 2 and "know brass_tube, piston_rod, not this pin" in refused.stderr
    report(grasp("train", "dope", "made", *SHORT.split(), "--json"))
    options = ["--detector", "dope", "--weights", "run", "--out", "scores", "--json"]
    scores = report(grasp("evaluate", "made", *options))
    assert scores["images"] == 10 and not scores["close_up"]
    assert len(scores["refined"]["curves"]["add_s"]) == 101
    assert (tmp_path / "scores/curves.png").stat().st_size
    with pytest.raises(InputError, match=r"Choose from: pin\."):
        load_detector("dope", weights=tmp_path / "run", target="brass_tube")


@pytest.mark.parametrize(
    ("content", "symmetries", "cause"),
    [
        (b"", ["z"], "is empty"),
        (PIN.copy().apply_scale(1000), ["z"], "millimetres"),
        (trimesh.creation.box((2, 1, 1)), ["none"], "millimetres"),
        (PIN, [], "one --symmetry for each"),
        (PIN, ["x"], "does not have the symmetry 'x'"),
        (trimesh.creation.cone(0.02, 0.08), ["z x2"], "does not have the symmetry"),
        (trimesh.creation.box((0.02, 0.04, 0.15)), ["z"], "does not have the symmetry"),
        (trimesh.creation.box((0.02, 0.02, 0.15)), ["z"], "does not have the symmetry"),
        (trimesh.creation.box((0.02, 0.006, 0.2)), ["z"], "does not have the symmetry"),
        (PIN, ["round"], "a symmetry is none"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_or_symmetry_is_named(tmp_path, content, symmetries, cause):
    path = tmp_path / "part.stl"
    path.write_bytes(content and content.export(file_type="stl"))
    with pytest.raises(InputError, match=cause):
        choose_scenes(Plan((str(path),), 1), symmetries)


@pytest.mark.parametrize(
    ("mesh", "symmetry"),
    [
        (trimesh.creation.box((0.04, 0.04, 0.04)), "z4 x2"),
        (trimesh.creation.box((0.06, 0.04, 0.03)), "z2 x2"),
        (trimesh.creation.cylinder(0.03, 0.015, sections=20), "z"),
        (trimesh.creation.cylinder(0.02, 0.02, sections=6), "z6"),
        (trimesh.creation.cylinder(0.02, 0.06, sections=3), "z3 x2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_chunky_meshs_true_symmetry_is_taken(tmp_path, mesh, symmetry):
    mesh.export(tmp_path / "part.stl")
    (part,) = choose_scenes(Plan((str(tmp_path / "part.stl"),), 1), [symmetry]).workpieces
    assert part.symmetry.root == symmetry and part.size == pytest.approx(mesh.extents, abs=1e-5)


def test_a_modelled_workpiece_has_its_centre_of_mass_towards_its_denser_part(tmp_path):
    parts = "[{cylinder: [0.01, 0.1]}, {cylinder: [0.01, 0.1], xyz: [0, 0, 0.1], density: 3}]"
    text = f"objects: [{{name: a, family: b, mass: 0.1, symmetry: z, parts: {parts}}}]"
    (tmp_path / "set.yaml").write_text(text)
    (tmp_path / "cm.yaml").write_text(text.replace("0.01, 0.1", "1, 10"))
    (part,) = choose_scenes(Plan((str(tmp_path / "set.yaml"),), 1), ()).workpieces
    assert part.center == pytest.approx((0, 0, 0.025))
    with pytest.raises(InputError, match="Give it in metres"):
        choose_scenes(Plan((str(tmp_path / "cm.yaml"),), 1), ())


def test_a_sets_file_names_meshes_beside_it_and_keeps_their_size(tmp_path):
    PIN.export(tmp_path / "pin.obj")
    text = "objects: [{name: pin, family: own, mass: 0.1, mesh: pin.obj, symmetry: z x2}]"
    (tmp_path / "set.yaml").write_text(text)
    items = draw_items(load_cell(objects=str(tmp_path / "set.yaml"), n=3), 0)
    assert [(item.scale, item.skin.vertices[:, 2].max()) for item in items] == [(1, 0.045)] * 3
    with pytest.raises(InputError, match="different labels"):
        choose_scenes(Plan((str(tmp_path / "set.yaml"), "tools"), 1), ())


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    scenes, folder = choose_scenes(Plan(("pipes",), 2), ()), tmp_path_factory.mktemp("pipes")
    scenes.begin(folder, 1)
    scenes.write_scene(0, folder)
    return folder


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("000003.labels.json", lambda text: text[:90], "cut off or not JSON"),
        ("000003.labels.json", lambda text: text.replace("640", "1280"), "principal point"),
        ("000003.labels.json", lambda text: text.replace('"format":1', '"format":2'), "format"),
        ("000003.labels.json", lambda text: text.replace("000003.jpg", "x.jpg"), "needs x.jpg"),
        ("workpieces.json", lambda text: text.replace("brass", "steel"), "no workpieces.json"),
    ],
)
def test_a_bad_label_file_is_named(made, tmp_path, name, change, cause):
    folder = shutil.copytree(made, tmp_path / "copy")
    (folder / name).write_text(change((folder / name).read_text()))
    with pytest.raises(InputError, match=cause):
        read_folder(folder)


def test_labels_that_an_editor_saved_read_the_same(made, tmp_path):
    path = shutil.copytree(made, tmp_path / "copy") / "000000.labels.json"
    text = json.dumps(json.loads(path.read_text()), indent=2).replace('"poses"', '"Poses"')
    path.write_text(text, encoding="utf-16", newline="\r\n")
    edited, clean = (read_folder(folder).examples[0] for folder in (path.parent, made))
    assert [it.label for it in edited.poses] == [it.label for it in clean.poses] != []
