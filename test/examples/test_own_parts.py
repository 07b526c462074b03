import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from table_scenes import block, box, frame_of

from grasp_bringup.bench import run_scene
from grasp_core.cell import load_cell

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "keys",
    [
        {"detector": "blob_detector:Blobs"},
        {"gripper": str(EXAMPLES / "long_fingers.yaml")},
        {"robot": str(EXAMPLES / "six_axis.yaml")},
    ],
    ids=str,
)
def test_each_example_clears_a_table(keys, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    cell = load_cell(layout="scatter", planner="embedded", n=2, **keys)
    record = run_scene(cell, 0, [block(size=(0.03, 0.08, 0.035))] * 2)
    assert [attempt.verdict.success for attempt, _ in record.attempts] == [True, True]


def test_the_python_api_finds_a_grasp_in_files(tmp_path):
    frame = frame_of([box((0.03, 0.1, 0.04))])
    Image.fromarray(frame.rgb).save(tmp_path / "c.png")
    np.save(tmp_path / "d.npy", frame.depth)
    np.savetxt(tmp_path / "k.txt", frame.intrinsics.matrix)
    command = [sys.executable, EXAMPLES / "one_frame.py", "c.png", "d.npy", "k.txt"]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert 0.03 < float(said.split("Open to ")[1].split()[0]) < 0.085
