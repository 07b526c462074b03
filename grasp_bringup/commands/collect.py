"""`grasp collect`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grasp_bringup.commands.options import AsJson, MixedLayout, TrainingSeed
from grasp_bringup.progress import progress_bar


def collect(
    folder: Annotated[Path, Argument(help="A new or empty folder for the tries.")],
    scenes: Annotated[int, Option(min=1, max=1_000_000, help="About 75 tries each.")] = 100,
    objects: Annotated[
        list[str] | None,
        Option(help="A set or a folder of meshes; repeatable.  [default: procedural]"),
    ] = None,
    layout: MixedLayout = None,
    gripper: Annotated[str | None, Option(help="A name or a file.  [default: a mix]")] = None,
    weights: Annotated[
        str | None, Option(help="Try mostly what these favour: shipped, a file or a run's folder.")
    ] = None,
    cluster: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    seed: TrainingSeed = 1,
    as_json: AsJson = False,
) -> None:
    """Try grasps in random simulated piles, and keep their outcomes to train clutternet on."""
    from grasp_core.writing import claim_folder
    from grasp_learning.synthesis.run import synthesize, workers
    from grasp_learning.synthesis.try_scenes import TryScenes

    chosen = TryScenes(tuple(objects or ("procedural",)), seed, gripper, layout, weights)
    chosen.check()
    with workers(cluster), progress_bar("Scenes", scenes) as update:
        folder = claim_folder(folder)
        totals = synthesize(chosen, scenes, folder, lambda: update(advance=1))
    text = ", ".join(f"{count} {name}" for name, count in totals.items())
    print(json.dumps(totals) if as_json else f"{text} in {folder}")
