import json

import numpy as np
import pytest

from grasp_core.errors import InputError
from grasp_learning.data.tries import Tries


def test_tries_are_collected_scored_and_learnt_from(grasp, tmp_path):
    done = grasp("collect", "tries", "--scenes", 1, "--weights", "shipped", "--seed", 7, "--json")
    assert done.returncode == 0, done.stderr
    totals, (file,) = json.loads(done.stdout), (tmp_path / "tries").iterdir()
    assert len(Tries.read(file).results) == 2 * totals["tries"]
    assert 0.4 * totals["tries"] < totals["lifted"] < totals["tries"]

    scored = grasp("evaluate", "tries", "--detector", "clutternet", "--out", "plot", "--json")
    lifted = totals["lifted"] / totals["tries"]
    assert json.loads(scored.stdout)["brier"] < lifted * (1 - lifted)  # that of a constant guess
    assert (tmp_path / "plot/reliability.png").exists()

    options = "--init", "scratch", "--epochs", 3, "--batch", 32, "--out", "run", "--json"
    history = json.loads(grasp("train", "clutternet", "tries", *options).stdout)["history"]
    assert history[-1]["loss lifted"] < history[0]["loss lifted"]


def test_a_cup_is_refused_before_any_folder_is_made(grasp, tmp_path):
    done = grasp("collect", "tries", "--gripper", "suction")
    assert done.returncode == 2 and "for fingers" in done.stderr
    assert not (tmp_path / "tries").exists()


def test_a_damaged_file_of_tries_is_named(tmp_path):
    Tries(np.zeros((2, 4, 24, 32), np.float16), np.zeros(2, np.uint8)).write(path := tmp_path / "a")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="cut off"):
        Tries.read(path)
