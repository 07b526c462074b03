"""`grasp report`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grasp_bringup.commands.options import AsJson


def report(
    folders: Annotated[list[Path], Argument(help="Trial logs, or folders that hold some.")],
    out: Annotated[
        Path | None, Option(help="A new .html file; the .csv goes beside it.  [default: in runs/]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make one self-contained page, and one table, of any number of trials."""
    from grasp_bringup.report.groups import comparisons, group_runs
    from grasp_bringup.report.runs import find_runs
    from grasp_bringup.report.writing import summaries, write_report
    from grasp_core.writing import claim_folder

    groups = group_runs(find_runs(folders))
    page = out or claim_folder(None) / "report.html"
    table = write_report(groups, page)
    if as_json:
        facts = {"groups": summaries(groups), "comparisons": list(comparisons(groups))}
        print(json.dumps({"page": str(page), "table": str(table), **facts}))
    else:
        print(f"{page}\n{table}")
