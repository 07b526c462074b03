"""Finding a network's ONNX file, and running it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
from pydantic import Field

from grasp_core.errors import InputError
from grasp_core.files import Model, read_bytes, validate
from grasp_core.pose import Array
from grasp_core.workpiece import Workpiece
from grasp_perception.learned.photo import Photo
from grasp_perception.learned.snapshot import Channels, Snapshot

FORMAT = 1
METADATA_KEY = "grasp_design"
SHIPPED = Path(__file__).parents[1] / "weights"
MAX_BYTES = 2_000_000_000
NETWORKS = {  # of each learned detector, in the order that they run
    "clutternet": ("clutternet",),
    "ppm": ("ppm",),
    "centernet": ("centernet",),
    "roi": ("roi_boxes", "roi_grasps"),
    "dope": ("dope", "dope_close"),
    "parcel": ("parcel_boxes", "parcel_corners", "parcel_refine"),
}


class Design(Model):
    """What a weights file says of its network: enough to run it, and to build it again."""

    format: int = Field(default=FORMAT, le=FORMAT)
    network: str
    size: str
    channels: Channels
    classes: tuple[str, ...] = ()
    workpieces: tuple[Workpiece, ...] = ()  # dope's, one for each class
    anchors: tuple[tuple[float, float], ...] = ()  # parcel_boxes', in pixels
    options: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Network:
    design: Design
    run: Callable[[Array], Array]
    file: Path | None = None

    def __call__(self, snapshot: Snapshot | Photo) -> Array:
        return self.run(snapshot.tensor(self.design.channels)[None])[0]


def load_networks(names: Sequence[str], weights: str | Path | None = None) -> list[Network]:
    """A detector's networks. `weights` is a file, or a folder with `<network>.onnx` files in it or
    in its runs' folders, and replaces the shipped weights of those that it holds."""
    own: dict[str, Network] = {}
    if weights:
        path = Path(weights).expanduser()
        files = [_file_in(path, f"{name}.onnx") for name in names] if path.is_dir() else [path]
        for file in filter(Path.exists, files):
            network = open_network(file, names)
            own[network.design.network] = network
        if not own:
            raise InputError(f"There are no weights at {' or '.join(map(str, files))}.")
    return [own.get(name) or open_network(SHIPPED / f"{name}.onnx") for name in names]


def _file_in(folder: Path, name: str) -> Path:
    in_runs = [] if (folder / name).exists() else sorted(folder.glob(f"*/{name}"))
    if len(in_runs) > 1:
        raise InputError(f"{in_runs[0].parent} and {in_runs[1].parent} both hold {name}. Name one.")
    return in_runs[0] if in_runs else folder / name


def open_network(path: Path, names: Sequence[str] = ()) -> Network:
    """With `names`, it must be one of those networks."""
    session = open_session(read_bytes(path, MAX_BYTES), path)
    try:
        described = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
    except (KeyError, ValueError):
        raise InputError(f"{path} is another program's network: grasp train makes ours.") from None
    design = validate(Design, described, path)
    if names and design.network not in names:
        raise InputError(f"{path} holds weights of {design.network}, not {' or '.join(names)}.")
    return Network(design, lambda batch: session.run(None, {"image": batch})[0], path)


@lru_cache(maxsize=4)  # a benchmark loads its detector for every scene
def open_session(content: bytes, path: Path) -> Any:
    import onnxruntime  # slow to import, and antipodal does not need it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cv2.getNumThreads()  # one, where scenes run side by side
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception:  # its errors share no other base
        raise InputError(f"{path} is cut off, or is no ONNX file.") from None
