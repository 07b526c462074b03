"""Checks a cell link by link, from its libraries to its gripper, without moving anything."""

from collections.abc import Callable
from functools import partial
from typing import Any

from grasp_bringup.doctor.findings import BrokenLinkError, Finding, summarise
from grasp_bringup.doctor.libraries import check_libraries
from grasp_core.cell import load_cell
from grasp_core.errors import GraspError

# Each link, and those without which it cannot be checked.
_NEEDS = {
    "libraries": (),
    "topics": ("libraries",),
    "depth": ("topics",),
    "tf": ("topics",),
    "calibration": ("tf",),
    "table": ("depth", "calibration"),
    "controller": ("libraries",),
    "gripper": ("controller",),
}


def examine(cell_name: str | None, wait: float) -> dict[str, Any]:
    """`wait` is how many seconds a link has to answer."""
    cell = load_cell(cell_name)
    findings = {"libraries": _finding(partial(check_libraries, cell))}
    if findings["libraries"].status == "broken":
        return summarise({link: findings.get(link) or _skipped("libraries") for link in _NEEDS})

    from grasp_bringup.doctor import camera, devices, placement
    from grasp_bringup.doctor.visit import visiting

    checks = {
        "topics": camera.check_topics,
        "depth": camera.check_depth,
        "tf": placement.check_tf,
        "calibration": placement.check_calibration,
        "table": placement.check_table,
        "controller": devices.check_controller,
        "gripper": devices.check_gripper,
    }
    with visiting(cell, cell_name, wait) as visit:
        for link, check in checks.items():
            unmet = [n for n in _NEEDS[link] if findings[n].status in ("broken", "skipped")]
            findings[link] = _skipped(unmet[0]) if unmet else _finding(partial(check, visit))
    return summarise(findings)


def _finding(check: Callable[[], Finding]) -> Finding:
    try:
        return check()
    except BrokenLinkError as error:
        return Finding("broken", str(error), error.mend)
    except GraspError as error:  # its message names the mend
        return Finding("broken", str(error), str(error))


def _skipped(need: str) -> Finding:
    return Finding("skipped", f"Needs {need}.")
