"""`grasp synthesize`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grasp_bringup.progress import progress_bar


def synthesize(
    folder: Annotated[Path, Argument(help="A new or empty folder for the pictures.")],
    scenes: Annotated[int, Option(min=1, max=10_000, help="About three pictures each.")] = 100,
    objects: Annotated[
        list[str] | None,
        Option(help="A set, its file or a mesh folder; repeatable.  [default: procedural, tools]"),
    ] = None,
    layout: Annotated[str | None, Option(help="pile, packed or scatter.  [default: a mix]")] = None,
    gripper: Annotated[str, Option(help="A name or a file.")] = "robotiq_2f85",
    grasps: Annotated[bool, Option(help="Try grasps; boxes alone are much quicker.")] = True,
    seed: Annotated[int, Option(min=0, help="Trials begin at 0, so train on others.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Render random scenes, labelled with boxes and with the grasps that hold in the physics."""
    from grasp_execution.log import claim_folder
    from grasp_learning.synthesis import run
    from grasp_learning.synthesis.scenes import Plan

    plan = Plan(tuple(objects or ("procedural", "tools")), seed, gripper, layout, grasps)
    run.check(plan)
    folder = claim_folder(folder)
    with progress_bar("Scenes", scenes) as update:
        totals = run.synthesize(plan, scenes, folder, lambda: update(advance=1))
    text = "{images} images, {grasps} grasps and {boxes} boxes".format_map(totals)
    print(json.dumps(totals) if as_json else f"{text} in {folder}")
