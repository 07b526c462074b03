"""Finding, reading and writing the files that describe a cell."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from grasp_core.errors import InputError, UnknownNameError

MAX_YAML_BYTES = 250_000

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


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping that a YAML or JSON file holds."""
    content = read_bytes(path, MAX_YAML_BYTES)
    try:
        documents = list(YAML(typ="safe", pure=True).load_all(content))
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise InputError(f"{path}, line {line}: {one_line(error.problem)}.") from None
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


def write_atomically(path: Path, content: bytes) -> None:
    """Writes beside `path` and renames, so that a crash leaves the old file or the new one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def one_line(text: object) -> str:
    return " ".join(str(text).split())
