"""Finding, reading and validating files."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from grasp_core.errors import InputError, UnknownNameError

MAX_YAML_BYTES = 250_000
_MAX_ARRAY_BYTES = 200_000_000

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Model(BaseModel):
    """A part of a file: frozen, finite, keys in any letter case, unknown keys refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        lowered = {str(key).strip().lower(): value for key, value in data.items()}
        if len(lowered) < len(data):
            raise ValueError("a key is given twice, in different letter case")
        for key in lowered:
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise UnknownNameError("key", key, cls.model_fields)
        return lowered


ModelT = TypeVar("ModelT", bound=BaseModel)


def config_dir() -> Path:
    """`config/`, in a checkout, a wheel's prefix or a colcon install."""
    parents = Path(__file__).resolve().parents
    places = [parents[1] / "config", *(path / "share/grasp_bringup/config" for path in parents)]
    return next(place for place in places if (place / "cells").is_dir())


def cache_dir(name: str) -> Path:
    """A folder for what can be made again, but slowly."""
    folder = (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "grasp_bringup" / name
    )
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def find_config(kind: str, name: str | Path, others: Sequence[str] = ()) -> Path:
    """The file of a shipped cell, robot, gripper or object set, or else `name` as a path."""
    folder = config_dir() / ("objects" if kind == "object set" else f"{kind}s")
    shipped = {path.stem: path for path in folder.glob("*.yaml")}
    path = shipped.get(str(name).strip().lower(), Path(name).expanduser())
    if not str(name).strip() or not path.exists():
        raise UnknownNameError(kind, str(name), [*shipped, *others, "your own, by its path"])
    return path


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    return content


def read_text(path: Path, limit: int) -> str:
    text = read_bytes(path, limit).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def read_arrays(path: Path, what: str, *names: str) -> list[Any]:
    """Those arrays of an .npz file, which should hold `what`."""
    content = io.BytesIO(read_bytes(path, _MAX_ARRAY_BYTES))
    try:
        with np.load(content) as saved:
            return [saved[name] for name in names or saved]
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is cut off, or does not hold {what}.") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping that a YAML or JSON file holds."""
    # Text that is copied from a web page comes with no-break spaces.
    content = read_bytes(path, MAX_YAML_BYTES).replace("\N{NO-BREAK SPACE}".encode(), b" ")
    try:
        documents = list(YAML(typ="safe", pure=True).load_all(content))
    except MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1, one_line(error.problem)
        mend = " Use spaces, not tabs." if r"'\t'" in problem else ""
        raise InputError(f"{path}, line {line}: {problem}.{mend}") from None
    except (YAMLError, RecursionError, ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is not readable as YAML: {one_line(error)}.") from None
    # `ros2 topic echo` ends a message with "---", which opens an empty second document.
    documents = [document for document in documents if document is not None]
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(f"{path} must hold one set of 'key: value' lines.")
    return documents[0]


def read_json(path: Path, limit: int) -> Any:
    try:
        return json.loads(read_bytes(path, limit))
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is cut off or not JSON: {one_line(error)}.") from None


def validate(model: type[ModelT], data: Any, source: str | Path) -> ModelT:
    """`data` as a `model`, or an error that names `source` and the first wrong key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        if isinstance(first["input"], str | int | float):
            problem += f" (got {first['input']!r})"
        raise InputError(": ".join(filter(None, (str(source), key, problem))) + ".") from None


def one_line(text: object) -> str:
    return " ".join(str(text).split())
