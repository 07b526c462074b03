import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_an_installed_wheel_picks_and_reports_with_its_own_weights_and_config(tmp_path):
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build", "runs")
    source, prefix = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored), tmp_path / "prefix"
    options = "--no-deps --no-build-isolation --no-compile --ignore-installed --prefix"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options.split(), prefix, source], check=True
    )
    shutil.rmtree(source)
    library = next(prefix.rglob("grasp_core")).parent

    def python(*words):
        return subprocess.check_output([sys.executable, *words], cwd=library, text=True)

    where = "from grasp_core.files import config_dir; print(config_dir())"
    assert python("-c", where).startswith(str(prefix))
    words = "-m grasp_bringup bench clutter --n 1 --planner embedded --json"
    assert json.loads(python(*words.split()))["delivered"] == 1
    python("-m", "grasp_bringup", "report", "runs")
    for pattern in ("grasp_perception/weights/*", "grasp_ros/interfaces/*/*/*"):
        assert len(list(library.glob(pattern))) == len(list(ROOT.glob(pattern)))
