"""`grasp perceive`."""

import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from grasp_bringup.commands.options import CellName

_POLL_S = 0.2


def perceive(
    cell: CellName = None,
    out: Annotated[Path | None, Option(help="For the nodes' output.  [default: in runs/]")] = None,
) -> None:
    """Run the camera, the detector and the hand-eye node until Ctrl-C. Nothing moves."""
    from grasp_bringup.graph import Graph
    from grasp_bringup.processes import Processes
    from grasp_core.cell import load_cell
    from grasp_core.writing import claim_folder
    from grasp_perception.registry import detector_of

    loaded = load_cell(cell)
    detector_of(loaded)  # a bad one is refused before any node starts
    graph = Graph(loaded, cell, {})
    with Processes(graph.perception(), graph.environment, claim_folder(out)) as processes:
        print(f"Perceiving in the namespace {graph.namespace}", file=sys.stderr, flush=True)
        while not processes.finished():
            time.sleep(_POLL_S)
