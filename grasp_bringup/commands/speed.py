"""`grasp bench speed`."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from grasp_bringup.speed import Timing

_PARTS = ("detectors", "topics", "commands")


def speed(
    parts: Annotated[
        list[str] | None, Argument(help=f"Some of {', '.join(_PARTS)}.  [default: all]")
    ] = None,
    detector: Annotated[
        list[str] | None, Option(help="For detectors; repeatable.  [default: all]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Time the detectors, the topics and the commands, on small and large simulated inputs."""
    from grasp_core.errors import UnknownNameError

    for part in set(parts or ()) - set(_PARTS):
        raise UnknownNameError("part", part, _PARTS)
    with TemporaryDirectory() as folder:
        timings = chain(*(_time(part, detector, Path(folder)) for part in parts or _PARTS))
        if as_json:
            print(json.dumps({"timings": [timing._asdict() for timing in timings]}))
            return
        print(f"{'':18}{'':42}{'median ms':>10}{'worst ms':>10}")
        for what, case, median, worst in timings:
            print(f"{what:18}{case:42}{median:10.1f}{worst:10.1f}", flush=True)


def _time(part: str, detectors: list[str] | None, folder: Path) -> Iterator["Timing"]:
    if part == "detectors":
        from grasp_bringup.speed.detectors import OBJECTS, time_detectors

        return time_detectors(detectors or [*OBJECTS])
    if part == "topics":
        from grasp_bringup.speed.topics import time_topics

        return time_topics(folder)
    from grasp_bringup.speed.commands import time_commands

    return time_commands(folder)
