"""Detectors, by name."""

import re
import sys
from importlib.metadata import EntryPoint, entry_points
from inspect import signature
from pathlib import Path

from grasp_core.cell import Cell
from grasp_core.errors import InputError, UnknownNameError
from grasp_core.gripper import GripperModel, load_gripper
from grasp_core.protocols import Detector
from grasp_core.shapes import Volume
from grasp_perception.pipeline import Pipeline

ENTRY_POINT_GROUP = "grasp_bringup.detectors"

_BUILT_IN = {
    "antipodal": "grasp_perception.detectors.antipodal:Antipodal",
    "clutternet": "grasp_perception.detectors.clutternet:ClutterNet",
    "planar": "grasp_perception.detectors.planar:Planar",
    "ppm": "grasp_perception.detectors.one_stage:Ppm",
    "centernet": "grasp_perception.detectors.one_stage:CenterNet",
    "roi": "grasp_perception.detectors.roi:Roi",
    "dope": "grasp_perception.detectors.dope:Dope",
    "parcel": "grasp_perception.detectors.parcel:Parcel",
}
_PAIRS = (
    "Pair parcel or planar with suction, and antipodal, centernet, clutternet, dope, ppm or roi "
    "with fingers such as robotiq_2f85 or pneumatic."
)


def load_detector(
    name: str = "clutternet",
    gripper: str | Path | GripperModel = "robotiq_2f85",
    workspace: Volume | None = None,
    weights: str | Path | None = None,
    target: str | None = None,
) -> Detector:
    """The detector `name` (built in, an entry point, or `module:Class`) behind the shared filter.

    Without a workspace, it picks from the support plane that it finds in each frame. `weights`
    replace the shipped ones, and `target` is the one class to pick.
    """
    model = gripper if isinstance(gripper, GripperModel) else load_gripper(gripper)
    place = name if ":" in name else _BUILT_IN.get(name.strip().lower()) or _plug_in(name)
    if not re.fullmatch(r"\w[\w.]*:\w[\w.]*", place):
        raise InputError(f"Name a detector's class as module:Class, not {place!r}.")
    if ":" in name and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # last, so that no file there can replace an installed module
    try:
        proposer = EntryPoint(name, place, ENTRY_POINT_GROUP).load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"Cannot load the detector {name!r}: {error}.") from None
    if not hasattr(proposer, "propose"):
        raise InputError(f"{name!r} is not a detector: it has no propose(view) method.")
    if (needed := getattr(proposer, "grips_with", "pad")) != ("cup" if model.cup else "pad"):
        raise InputError(
            f"The detector {name!r} is for {'a suction cup' if needed == 'cup' else 'fingers'}, "
            f"which {model.name} has not. {_PAIRS}"
        )
    options = {key: value for key, value in (("weights", weights), ("target", target)) if value}
    for key in options.keys() - signature(proposer).parameters.keys():
        raise InputError(f"The detector {name!r} takes no {key}. Leave that out, or name another.")
    try:
        signature(proposer).bind(model, **options)
    except TypeError:
        raise InputError(f"The detector {name!r} needs an __init__(self, gripper).") from None
    return Pipeline(proposer(model, **options), model, workspace)


def detector_of(cell: Cell) -> Detector:
    return load_detector(
        cell.detector, cell.gripper_model, cell.workspace, cell.weights, cell.target
    )


def _plug_in(name: str) -> str:
    plug_ins = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
    if name not in plug_ins:
        raise UnknownNameError(
            "detector", name, [*_BUILT_IN, *plug_ins, "your own, as module:Class"]
        )
    return plug_ins[name]
