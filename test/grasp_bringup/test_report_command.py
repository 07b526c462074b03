import csv
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from table_scenes import box, frame_of, looking_at_origin

from grasp_bringup.report.groups import comparisons, group_runs
from grasp_bringup.report.runs import find_runs
from grasp_bringup.report.writing import summaries, write_report
from grasp_core import Grasp, Pose
from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.protocols import Verdict
from grasp_execution.log import Attempt, SceneResult, TrialLog, read_summary
from grasp_execution.pick import Outcome
from grasp_execution.stopwatch import Phase

MARKUP = '=1+1<img src="x"><script>document.title="run"</script>'
CELL = load_cell(n=2, planner="embedded")


def write_log(folder, detector, scenes, cell=CELL, frame=None):
    """`scenes` hold each attempt's success."""
    log = TrialLog(folder, cell.model_copy(update={"detector": detector}))
    for scene, successes in enumerate(scenes):
        log.begin_scene(scene)
        for number, success in enumerate(successes, start=1):
            verdict = Verdict(success, ("can",) * success, aimed_at="can" if success else MARKUP)
            outcome = Outcome.RELEASED if success else Outcome.DROPPED
            times, grasp = {Phase.REACH: 1.5, Phase.CARRY: 2.0}, Grasp(Pose.identity(), 0.05, 0.5)
            attempt = Attempt(scene, number, grasp, outcome, verdict, times, frame)
            log.add_attempt(attempt, np.zeros((48, 64, 3), np.uint8))
        log.end_scene(SceneResult(scene, "table empty", 3.5 * len(successes)))
    log.summarise("finished")
    return log


@pytest.fixture
def logs(tmp_path):
    write_log(tmp_path / "logs/a", "clutternet", [[True, True]] * 10)
    write_log(tmp_path / "logs/b", MARKUP, [[True, False, True], [False, False, True]] * 5)
    return tmp_path / "logs"


def test_the_table_agrees_with_each_run_and_keeps_a_formula_as_text(grasp, logs, tmp_path):
    done = grasp("report", logs, logs / "a", "--out", "r.html", "--json")
    report = json.loads(done.stdout)
    for group, name in zip(report["groups"], "ba", strict=True):
        summary = read_summary(logs / name)
        for key in ("success_rate", "completion_rate", "picks_per_hour", "attempts"):
            assert group[key] == pytest.approx(summary[key])
        assert (group["reach_s"], group["carry_s"]) == (1.5, 2.0)
    ((difference, low, high),) = [pair["success"] for pair in report["comparisons"]]
    assert difference == pytest.approx(0.5 - 1) and -0.667 < low < -0.5 < high < -0.333
    with (tmp_path / "r.csv").open() as file:
        assert [row["detector"] for row in csv.DictReader(file)] == [f"'{MARKUP}", "clutternet"]
    assert "already there" in grasp("report", logs, "--out", "r.html").stderr


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_shows_every_picture_and_runs_no_name(logs, tmp_path):
    write_report(group_runs(find_runs([logs])), page := tmp_path / "r.html")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}/b",
    ]
    shown = subprocess.check_output([*command, page.as_uri()], text=True, timeout=60)
    assert "<title>Grasp report</title>" in shown and "<script" not in shown
    assert "&lt;script&gt;" in shown
    assert [it[:15] for it in re.findall('<img[^>]* src="([^"]*)', shown)] == [
        "data:image/jpeg"
    ] * 50


def test_a_table_that_a_spreadsheet_saved_again_reads_the_same(logs):
    before = summaries(group_runs(find_runs([logs])))
    with (table := logs / "b/attempts.csv").open() as file:
        header, *rows = csv.reader(file)
    rows = [[re.sub(r"^(\d+)\.", r"\1,", cell) for cell in row] for row in rows]
    header, *rows = (row[::-1] for row in (header, *rows))
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Scene by scene"], [], map(str.title, header), *rows, [""] * 5]
        )
    assert summaries(group_runs(find_runs([logs]))) == before
    table.write_text(table.read_text().replace("0,500000", "high", 1))
    with pytest.raises(InputError, match="line 4: score"):
        find_runs([logs])


def test_a_log_that_was_saved_with_tabs_reads_the_same(logs):
    before = summaries(group_runs(find_runs([logs])))
    for table in logs.rglob("*.csv"):
        rows = list(csv.reader(table.read_text().replace(",can,,", ",tuna can 2,,").splitlines()))
        with table.open("w", newline="") as file:
            csv.writer(file, delimiter="\t").writerows(rows)
    assert summaries(group_runs(find_runs([logs]))) == before


def test_two_scenes_get_no_paired_interval_and_a_stopped_run_says_so(tmp_path):
    write_log(tmp_path / "a", "ppm", [[True, True]] * 2)
    write_log(tmp_path / "b", "roi", [[True, False]] * 2).summarise("The link is lost.")
    groups = group_runs(find_runs([tmp_path]))
    assert [pair["success"] for pair in comparisons(groups)] == [[0.5]]
    assert [row["stopped"] for row in summaries(groups)] == ["", "The link is lost."]


def test_a_real_cells_corrections_count_and_its_scenes_are_not_paired(tmp_path):
    real = load_cell("ur5_pneumatic", n=2, planner="embedded")
    write_log(tmp_path / "a", "ppm", [[True, True]] * 2, real).correct_last(False)
    write_log(tmp_path / "b", "roi", [[True, True]] * 2, real)
    groups = group_runs(find_runs([tmp_path]))
    assert (groups[0].summary["successes"], groups[0].summary["delivered"]) == (3, 3)
    assert not list(comparisons(groups))


def test_a_failed_attempts_frame_replays_through_another_detector(grasp, tmp_path):
    cell = CELL.model_copy(
        update={"workspace": CELL.workspace.model_copy(update={"min": (0, -0.2, 0)})}
    )
    frame = frame_of([box((0.03, 0.1, 0.04), x) for x in (-0.12, 0.12)], looking_at_origin())
    write_log(tmp_path / "log", "clutternet", [[False]], cell, frame)
    with (tmp_path / "log/attempts.csv").open() as file:
        (row,) = csv.DictReader(file)
    done = grasp("detect", f"log/{row['frame']}", "--detector", "antipodal", "--json")
    places = [each["position"][0] for each in json.loads(done.stdout)["grasps"]]
    assert places and min(places) > 0.1  # the other box is outside that cell's workspace
