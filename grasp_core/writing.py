"""Writing files so that nothing is lost: not to a crash, and not to an earlier run."""

import errno
import io
import os
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from grasp_core.errors import GraspError, InputError


def write_atomically(path: Path, content: bytes) -> None:
    """Writes beside `path` and renames, so that a crash leaves the old file or the new one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        kind = GraspError if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO) else InputError
        raise kind(f"Cannot write {path}: {error.strerror}.") from None


def write_keeping_earlier(path: Path, content: bytes) -> Path | None:
    """Replaces `name.ext` in one step, after copying it to the first free `name.N.ext`."""
    make_folder(path.parent)
    kept = None
    if path.is_file():
        names = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
        kept = next(name for name in names if not name.exists())
        write_atomically(kept, path.read_bytes())
    write_atomically(path, content)
    return kept


def write_arrays(path: Path, **arrays: Any) -> None:
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    write_atomically(path, content.getvalue())


def yaml_bytes(data: dict[str, Any]) -> bytes:
    yaml, content = YAML(typ="safe", pure=True), io.BytesIO()
    yaml.version = (1, 1)  # ROS reads with PyYAML, which takes 1.2's "1e-05" for text
    yaml.default_flow_style = False
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, content)
    return content.getvalue().removeprefix(b"%YAML 1.1\n---\n")


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {error.filename}: {error.strerror}.") from None
    if not os.access(folder, os.R_OK | os.W_OK):
        raise InputError(f"Cannot write in {folder}. Name another folder.")
    return folder


def claim_folder(out: Path | None) -> Path:
    """A folder for one run: `out` if it is new or empty, or else a new one under runs/."""
    if out is None:
        runs = make_folder(Path("runs"))
        out = Path(mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir=runs))
    if any(make_folder(out).iterdir()):
        raise InputError(f"{out} is not empty, and nothing is overwritten. Name another.")
    return out.resolve()
