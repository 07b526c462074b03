"""Whole trials, through real nodes in their own processes."""

import csv
import json
import signal
from importlib.util import find_spec
from itertools import count, takewhile
from shutil import which

import cv2
import pytest
from processes import all_gone, background, until

from grasp_bringup.graph import Graph
from grasp_core.cell import load_cell

KEYS = {
    "success_rate",
    "completion_rate",
    "attempts",
    "successes",
    "objects",
    "delivered",
    "picks_per_hour",
    "wall_s",
}
TRIAL = ("trial", "--planner", "embedded")


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def status(folder):
    return json.loads((folder / "summary.json").read_text())["status"]


def test_two_trials_at_once_clear_their_own_tables_and_log_them(tmp_path):
    options = {
        "a": ["--n", 8],
        "b": ["--n", 3, "--robot", "ma2010", "--mount", "fixed", "--scenes", 2],
    }
    with (
        background(*TRIAL, *options["a"], "--json", "--out", tmp_path / "a") as first,
        background(*TRIAL, *options["b"], "--json", "--out", tmp_path / "b") as second,
    ):
        outputs = [process.communicate(timeout=240) for process in (first, second)]
    for name, objects, (stdout, stderr) in zip("ab", (8, 6), outputs, strict=True):
        assert stdout, stderr
        summary, folder = json.loads(stdout), tmp_path / name
        attempts = rows(folder / "attempts.csv")
        assert summary.keys() >= KEYS and summary["objects"] == objects
        assert summary["delivered"] >= objects - 2
        assert summary["attempts"] == len(attempts)
        assert summary["successes"] == sum(int(row["success"]) for row in attempts)
        assert all((folder / row["picture"]).stat().st_size for row in attempts)
        assert json.loads((folder / "settings.json").read_text())["cell"]["seed"] == 0
        assert status(folder) == "finished"


def test_a_stack_of_parcels_is_cleared_by_suction(grasp):
    options = "--objects parcels --layout stacked --gripper suction --n 4 --json"
    done = grasp(*TRIAL, *options.split())
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["successes"] == 4


@pytest.mark.parametrize(
    ("victim", "number", "code", "said"),
    [
        ("grasp_bringup", signal.SIGINT, 130, "Interrupted"),
        ("grasp_bringup", signal.SIGKILL, -9, "Interrupted"),
        ("grasp_perception.node", signal.SIGKILL, 1, "detector node died"),
        ("grasp_sim.node", signal.SIGKILL, 1, "simulator node died"),
        ("grasp_execution.node", signal.SIGKILL, 1, "executor node died"),
    ],
)
def test_an_early_end_leaves_no_process_and_a_readable_log(tmp_path, victim, number, code, said):
    with background(*TRIAL, "--scenes", 50, "--out", tmp_path) as process:
        until(lambda: rows(tmp_path / "attempts.csv"))
        family = [process, *process.children(recursive=True)]
        next(each for each in family if victim in each.cmdline()).send_signal(number)
        _, stderr = process.communicate(timeout=30)
    assert process.returncode == code and len(family) == 5 and all_gone(family)
    assert said in status(tmp_path) and (code < 0 or said in stderr)
    assert all(row["picture"] for row in rows(tmp_path / "attempts.csv"))


def test_a_trial_is_filmed_at_its_own_pace(grasp, tmp_path):
    done = grasp(*TRIAL, "--n", 1, "--video", "film.mp4", "--json")
    assert done.returncode == 0, done.stderr
    film = cv2.VideoCapture(str(tmp_path / "film.mp4"))
    pictures = [
        picture for _, picture in takewhile(lambda it: it[0], (film.read() for _ in count()))
    ]
    assert len(pictures) / film.get(cv2.CAP_PROP_FPS) > json.loads(done.stdout)["cell_s"] - 0.2
    assert max((cv2.absdiff(pictures[0], it) > 40).mean() for it in pictures) > 0.01
    assert "already there" in grasp(*TRIAL, "--video", "film.mp4").stderr


def test_a_dry_run_plans_a_pick_and_makes_no_attempt(grasp, tmp_path):
    done = grasp(*TRIAL, "--dry-run", "--out", "out")
    assert done.returncode == 0 and "The next pick is at" in done.stdout
    assert (tmp_path / "out/dry_run.jpg").exists() and not rows(tmp_path / "out/attempts.csv")


def test_the_terminal_confirms_a_pick_and_stops_the_run(tmp_path):
    with background(*TRIAL, "--confirm", "--out", tmp_path) as process:
        for key, attempts in (("\n", 0), ("s\n", 1)):
            until(lambda: "The next pick" in process.stderr.readline())
            assert len(rows(tmp_path / "attempts.csv")) == attempts
            process.stdin.write(key)
            process.stdin.flush()
        assert process.wait(30) == 1
    assert "Stopped by the operator" in status(tmp_path)


def test_the_benchmark_repeats_by_seed(grasp, tmp_path):
    for out in ("a", "b"):
        words = f"bench clutter --planner embedded --n 4 --scenes 3 --seed 5 --json --out {out}"
        done = grasp(*words.split())
        assert json.loads(done.stdout).keys() >= KEYS
    first, second = (
        [
            {key: value for key, value in row.items() if not key.endswith("_s")}
            for row in rows(tmp_path / out / "attempts.csv")
        ]
        for out in "ab"
    )
    assert first == second and len(first) >= 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--n 0", "greater than or equal to 1"),
        ("--n 500", "less than or equal to 30"),
        ("--n 30 --layout scatter", "does not hold 30"),
        ("--n eight", "--n"),
        ("--detector pmm", "Choose from: antipodal"),
        ("--planner none", "Choose from"),
        ("--layout heap", "'scatter' or 'stacked'"),
        ("--objects absent", "Choose from: household"),
        ("--cell sim_ur5 --robot ma2010", "cannot reach"),
        ("--calibration absent.yaml", "Calibrate first"),
        ("--out full", "not empty"),
    ],
)
def test_bad_input_gets_one_line(grasp, tmp_path, arguments, message):
    (tmp_path / "full/earlier").mkdir(parents=True)
    done = grasp("trial", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


needs_launch = pytest.mark.skipif(
    not (which("ros2") and find_spec("launch_ros")), reason="needs ros2 launch and a colcon build"
)
LAUNCH = ("ros2", "launch", "grasp_bringup", "clutter_trial.launch.py")


@needs_launch
def test_the_launch_file_ends_by_itself_with_the_summary(tmp_path):
    with background("n:=2", "planner:=embedded", f"out:={tmp_path}", command=LAUNCH) as process:
        stdout, _ = process.communicate(timeout=120)
    assert process.returncode == 0 and "Success rate" in stdout


@needs_launch
def test_the_launch_file_fails_when_a_node_dies(tmp_path):
    with background(
        "scenes:=50", "planner:=embedded", f"out:={tmp_path}", command=LAUNCH
    ) as process:
        until(lambda: rows(tmp_path / "attempts.csv"))
        assert Graph(load_cell(), None, {}).namespace == "/sim_2"
        family = process.children(recursive=True)
        next(each for each in family if "grasp_detector" in " ".join(each.cmdline())).kill()
        process.communicate(timeout=60)
    assert process.returncode != 0 and all_gone(family)
    assert "detector node died" in status(tmp_path)


@needs_launch
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_node_outlives_launch(tmp_path, ending):
    with background(
        "scenes:=50", "planner:=embedded", f"out:={tmp_path}", command=LAUNCH
    ) as process:
        until(lambda: rows(tmp_path / "attempts.csv"))
        family = process.children(recursive=True)
        process.send_signal(ending)
        process.communicate(timeout=60)
    assert all_gone(family) and "Interrupted" in status(tmp_path)


@needs_launch
@pytest.mark.skipif(bool(which("rviz2")), reason="RViz is installed")
def test_asking_for_rviz_without_it_starts_no_node(tmp_path):
    with background("rviz:=true", f"out:={tmp_path}", command=LAUNCH) as process:
        stdout, _ = process.communicate(timeout=60)
    assert process.returncode != 0 and "'rviz2' not found" in stdout
    assert "process started" not in stdout and not any(tmp_path.iterdir())


@needs_launch
def test_a_launch_prefix_reaches_the_chosen_node_and_all_still_end_with_launch():
    options = ("--launch-prefix", "env PREFIXED=1", "--launch-prefix-filter", "grasp_detector")
    with background(*options, command=(*LAUNCH[:-1], "perception.launch.py")) as process:
        until(lambda: sum("python" in each.cmdline()[0] for each in process.children()) == 3, 60)
        family = process.children()
        assert sum("PREFIXED" in each.environ() for each in family) == 1
    assert all_gone(family)
