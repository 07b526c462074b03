"""`grasp doctor`."""

import json
import os
import sys
from typing import Annotated

from typer import Exit, Option

from grasp_bringup.commands.options import AsJson, CellName

_MAX_WAIT_S = 60


def doctor(
    cell: CellName = None,
    wait: Annotated[float, Option(help="Seconds that each link has to answer.")] = 5.0,
    as_json: AsJson = False,
) -> None:
    """Check each link of a cell, and say how to mend the first broken one. Nothing moves."""
    from grasp_bringup.doctor import examine
    from grasp_bringup.doctor.findings import describe
    from grasp_core.errors import InputError

    if not 0 < wait <= _MAX_WAIT_S:
        raise InputError(f"--wait must be over 0 and at most {_MAX_WAIT_S} seconds.")
    # The middleware and the devices' libraries log to standard output, which is for the result.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as result:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        summary = examine(cell, wait)
        print(json.dumps(summary) if as_json else describe(summary), file=result)
    if not summary["sound"]:
        raise Exit(1)
