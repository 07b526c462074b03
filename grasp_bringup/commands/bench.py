"""`grasp bench`, and each of its parts but `clutter`."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context

from grasp_bringup.commands.needs import require_ros
from grasp_bringup.commands.options import AsJson

if TYPE_CHECKING:
    from grasp_bringup.speed import Timing

_SUBJECTS = "Some of start, frames, trials, calibrations, reports and learning.  [default: all]"


def everything(context: Context, as_json: AsJson = False) -> None:
    """Time every detector, topic, service and command on simulated inputs; or run one part."""
    if context.invoked_subcommand is None:
        require_ros()
        _show(chain(*map(_time, ("detectors", "topics", "services", "commands"))), as_json)


def detectors(
    names: Annotated[
        list[str] | None, Argument(help="Names, or module:Class.  [default: all]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Time detectors from Python, by n and by image size."""
    _show(_time("detectors", *names or ()), as_json)


def topics(as_json: AsJson = False) -> None:
    """Time images at 30 Hz to base-frame grasps, through the nodes."""
    require_ros()
    _show(_time("topics"), as_json)


def services(as_json: AsJson = False) -> None:
    """Time the nodes' services, and the executor's goals."""
    require_ros()
    _show(_time("services"), as_json)


def commands(
    subjects: Annotated[list[str] | None, Argument(help=_SUBJECTS)] = None, as_json: AsJson = False
) -> None:
    """Time commands from start to end, on small and large inputs."""
    _show(_time("commands", *subjects or ()), as_json)


def _time(part: str, *only: str) -> Iterator["Timing"]:
    with TemporaryDirectory() as folder:
        yield from resolve_name(f"grasp_bringup.speed.{part}:timings")(Path(folder), *only)


def _show(timings: Iterator["Timing"], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"timings": [timing._asdict() for timing in timings]}))
        return
    print(f"{'':22}{'':42}{'median ms':>10}{'worst ms':>10}")
    for what, case, median, worst in timings:
        print(f"{what:22}{case:42}{median:10.1f}{worst:10.1f}", flush=True)
