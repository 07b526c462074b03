import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, and starve the nodes

# torch's CUDA build imports triton if it can, which crashes a process that has used Mesa.
sys.modules["triton"] = None

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of outside data, which is not part of the repository."""
    folder = Path(os.environ.get("GRASP_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"no outside data in {folder}; set GRASP_DATA")
    return folder


@pytest.fixture
def grasp(tmp_path):
    """Runs the `grasp` command in a scratch folder."""

    def run(*arguments, timeout=300):
        command = [sys.executable, "-m", "grasp_bringup", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=timeout
        )

    return run
