"""`grasp synthesize`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grasp_bringup.commands.options import AsJson, MixedLayout, TrainingSeed
from grasp_bringup.progress import progress_bar


def synthesize(
    folder: Annotated[Path, Argument(help="A new or empty folder for the pictures.")],
    scenes: Annotated[int, Option(min=1, max=10_000, help="Three to ten pictures each.")] = 100,
    objects: Annotated[
        list[str] | None,
        Option(help="A set, a mesh or a folder; repeatable.  [default: procedural, tools]"),
    ] = None,
    symmetry: Annotated[
        list[str] | None, Option(help="Of each single mesh: none, z, z6, 'z x2' and so on.")
    ] = None,
    layout: MixedLayout = None,
    gripper: Annotated[str, Option(help="A name or a file.")] = "robotiq_2f85",
    grasps: Annotated[bool, Option(help="Try grasps; boxes alone are much quicker.")] = True,
    seed: TrainingSeed = 1,
    as_json: AsJson = False,
) -> None:
    """Render random scenes, labelled with grasps and boxes, workpieces' poses or parcels' faces."""
    from grasp_core.writing import claim_folder
    from grasp_learning.synthesis import run
    from grasp_learning.synthesis.scenes import Plan

    plan = Plan(tuple(objects or ("procedural", "tools")), seed, gripper, layout, grasps)
    chosen = run.choose_scenes(plan, symmetry or ())
    folder = claim_folder(folder)
    with progress_bar("Scenes", scenes) as update:
        totals = run.synthesize(chosen, scenes, folder, lambda: update(advance=1))
    text = ", ".join(f"{count} {name}" for name, count in totals.items())
    print(json.dumps(totals) if as_json else f"{text} in {folder}")
