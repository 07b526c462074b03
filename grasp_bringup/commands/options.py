"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
CellName = Annotated[str | None, Option(help="A cell's name or file.")]
Weights = Annotated[Path | None, Option(help="An ONNX file or a run's folder.")]
Target = Annotated[str | None, Option(help="For roi and dope: the one class to pick.")]
MixedLayout = Annotated[str | None, Option(help="As in a trial.  [default: a mix]")]
TrainingSeed = Annotated[int, Option(min=0, help="Trials begin at 0, so train on others.")]
