"""`grasp train`."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grasp_bringup.commands.needs import require_torch
from grasp_bringup.commands.options import AsJson
from grasp_bringup.progress import progress_bar

_NETWORKS = (
    "clutternet, ppm, centernet, roi_boxes, roi_grasps, dope, dope_close, parcel_boxes, "
    "parcel_corners or parcel_refine."
)
_SHARE = "How often a folder is drawn from; one for each.  [default: the root of its size]"
_INIT = "imagenet, scratch, or weights to fine-tune: shipped or an ONNX file."


def train(
    network: Annotated[str, Argument(help=_NETWORKS)],
    folders: Annotated[
        list[Path], Argument(help="Cornell, Jacquard, VOC, synthetic images or tries.")
    ],
    out: Annotated[Path, Option(help="The run's folder. A run that is there resumes.")],
    init: Annotated[str, Option(help=_INIT)] = "imagenet",
    size: Annotated[str | None, Option(help="compact or paper.  [default: compact]")] = None,
    channels: Annotated[str | None, Option(help="rgb, depth, rgd or rgbd.")] = None,
    option: Annotated[list[str] | None, Option(help="An ablation, such as pooling=max.")] = None,
    share: Annotated[list[float] | None, Option(help=_SHARE)] = None,
    epochs: Annotated[int | None, Option(help="[default: the network's]")] = None,
    epoch_size: Annotated[int | None, Option(help="Crops.  [default: one an image]")] = None,
    batch: Annotated[int | None, Option(help="Crops a step, over all processes.")] = None,
    side: Annotated[list[int] | None, Option(help="Of a crop, in pixels; repeatable.")] = None,
    rate: Annotated[float | None, Option(help="The highest learning rate.")] = None,
    split: Annotated[str | None, Option(help="object, if z.txt is there, or image.")] = None,
    fold: Annotated[int | None, Option(help="Hold this fold, 0 to 4, out of everything.")] = None,
    validation: Annotated[bool, Option(help="Keep a tenth to score each epoch on.")] = True,
    half: Annotated[bool, Option(help="Use bfloat16 where the hardware has it.")] = True,
    workers: Annotated[int, Option(min=0, max=64, help="Processes that prepare crops.")] = 0,
    seed: Annotated[int, Option(help="Of the first weights and of every crop.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Train or fine-tune a network, and write its ONNX file."""
    require_torch("Training")
    from grasp_core.files import validate
    from grasp_learning.training import team
    from grasp_learning.training.run import Run
    from grasp_learning.training.settings import Settings

    asked = {
        "network": network,
        "folders": folders,
        "shares": share or (),
        "size": size,
        "channels": channels,
        "options": dict(pair.lower().partition("=")[::2] for pair in option or ()),
        "init": init,
        "epochs": epochs,
        "epoch_size": epoch_size,
        "batch": batch,
        "sides": side or (),
        "rate": rate,
        "split": split,
        "fold": fold,
        "validation": validation,
        "half": half,
        "seed": seed,
    }
    settings = validate(Settings, asked, "Options")
    with team.join() as joined, progress_bar("Training", 1) as update:
        run = Run(settings, out, joined, workers)
        if joined.rank == 0:
            _say(
                f"{len(run.corpus.examples)} labelled files on {joined.device}; "
                f"{run.corpus.skipped} labels skipped; {len(run.history)} epochs done"
            )
        summary = run.finish(_Watcher(update))
    if summary:
        text = "{weights} agrees with torch to {parity:.1g}".format_map(summary)
        print(json.dumps(summary) if as_json else text)


@dataclass(frozen=True)
class _Watcher:
    update: Callable[..., None]

    def on_step(self, done: int, total: int) -> None:
        self.update(completed=done, total=total)

    def on_epoch(self, row: dict[str, float]) -> None:
        _say(", ".join(f"{name} {value:.4g}" for name, value in row.items()))


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
