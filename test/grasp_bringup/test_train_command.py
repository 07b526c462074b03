import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("torch")

from bar_pictures import write_bars
from processes import background, until
from safetensors.numpy import load_file

from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.files import find_config
from grasp_learning import export
from grasp_learning.training.run import Run
from grasp_learning.training.settings import Settings
from grasp_learning.training.team import join
from grasp_perception.learned.weights import SHIPPED
from grasp_perception.registry import detector_of

SHORT = "--init scratch --epochs 4 --epoch-size 16 --batch 8 --side 64 --no-half"


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    return write_bars(tmp_path_factory.mktemp("bars"))


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Sums come out alike only on as many threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


def training(bars, out, **keys):
    return background("train", "ppm", bars, *SHORT.split(), "--out", out, "--json", **keys)


def finished(process):
    out, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    return json.loads(out)


@pytest.fixture(scope="module")
def alone(bars, tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    with training(bars, out) as process:
        finished(process)
    return out


def assert_same_network(first, second):
    ours, theirs = (load_file(run / "checkpoint.safetensors") for run in (first, second))
    for name in (name for name in ours if name.startswith("net/") and ours[name].ndim):
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-4, atol=1e-5, err_msg=name)


def test_a_run_leaves_its_curves_and_weights_that_a_cell_file_can_name(alone):
    with (alone / "curves.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["epoch"] for row in rows] == ["1", "2", "3", "4"]
    assert float(rows[-1]["loss angle"]) < float(rows[0]["loss angle"])
    assert (alone / "curves.png").stat().st_size
    cell = find_config("cell", "sim_ur5").read_text()
    (alone / "cell.yaml").write_text(cell.replace("clutternet", "ppm\nweights: ppm.onnx"))
    assert detector_of(load_cell(alone / "cell.yaml"))
    with pytest.raises(InputError, match="weights of ppm, not centernet"):
        detector_of(load_cell(alone / "cell.yaml", detector="centernet"))


def test_two_processes_under_torchrun_match_one(bars, alone, tmp_path, monkeypatch):
    # torchrun listens on every interface, so it gets a network of its own.
    apart = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    if subprocess.run([*apart, "true"]).returncode:
        pytest.skip("this user cannot make a network namespace")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torchrun = "-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1"
    command = (*apart, sys.executable, *torchrun.split(), "-m", "grasp_bringup")
    with training(bars, tmp_path, command=command) as process:
        finished(process)
    assert_same_network(alone, tmp_path)


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(bars, alone, tmp_path):
    with training(bars, tmp_path) as process:
        until((tmp_path / "checkpoint.safetensors").exists)
        process.kill()
        process.communicate()
    assert not (tmp_path / "ppm.onnx").exists()
    with training(bars, tmp_path) as process:
        _, errors = process.communicate(timeout=200)
    assert "epoch 1," not in errors and "epoch 4," in errors
    assert_same_network(alone, tmp_path)


def test_fine_tuning_keeps_what_was_learnt_and_takes_new_classes(grasp, bars, tmp_path):
    options = SHORT.replace("scratch", "shipped").replace("epochs 4", "epochs 1").split()
    done = grasp("train", "roi_boxes", bars, *options, "--rate", 1e-6, "--out", "run")
    assert done.returncode == 0, done.stderr
    tuned, shipped = (export.load(it / "roi_boxes.onnx") for it in (tmp_path / "run", SHIPPED))
    assert tuned.design.classes == ("bar",)
    for ours, theirs in zip(*(net.backbone.parameters() for net in (tuned, shipped)), strict=True):
        assert ours.allclose(theirs, atol=1e-3)


def start(folder, out, **settings):
    with join() as team:
        asked = {"network": "ppm", "folders": [folder], "init": "scratch"} | settings
        return Run(Settings(**asked), out, team)


def test_the_held_out_objects_are_in_neither_training_nor_validation(bars, tmp_path):
    def objects(corpus):
        watched = [example for examples in corpus.validation.values() for example in examples]
        return [{it.object_id for it in examples} for examples in (corpus.examples, watched)]

    folds = [objects(start(bars, tmp_path, fold=fold).corpus) for fold in range(5)]
    assert all(not trained & watched for trained, watched in folds)
    for name in map(str, range(10)):
        assert sum(name in trained | watched for trained, watched in folds) == 4


def test_bad_input_is_refused_and_an_earlier_run_is_left_alone(bars, alone, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    (tmp_path / "cut.onnx").write_bytes((SHIPPED / "ppm.onnx").read_bytes()[:100_000])
    shutil.copytree(alone, broken := tmp_path / "broken")
    (broken / "checkpoint.safetensors").write_bytes(b"cut")
    before = (alone / "checkpoint.safetensors").read_bytes()
    for folder, out, settings, cause in [
        (empty, tmp_path, {}, "empty"),
        (bars, tmp_path, {"network": "pmm"}, "Choose from: centernet, clutternet"),
        (bars, tmp_path, {"options": {"pooling": "mean"}}, "pooling: .*'pyramid'"),
        (bars, tmp_path, {"init": str(tmp_path / "cut.onnx")}, "cut off"),
        (bars, tmp_path, {"init": str(SHIPPED / "centernet.onnx")}, "of centernet, not ppm"),
        (bars, tmp_path, {"init": "shipped", "size": "paper"}, "fixes the size"),
        (bars, tmp_path, {"batch": 5}, "equal parts"),
        (bars, broken, {}, "cut off"),
        (bars, alone, {}, "holds a run with epochs 4"),
    ]:
        with pytest.raises(InputError, match=cause):
            start(folder, out, **settings)
    assert (alone / "checkpoint.safetensors").read_bytes() == before
