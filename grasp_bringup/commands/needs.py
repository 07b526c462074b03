"""What only some commands need installed. They ask before they import it."""

from importlib import import_module
from importlib.util import find_spec


def require_ros() -> None:
    import_module("grasp_ros")  # which says how to install ROS, if that is missing


def require_torch(job: str) -> None:
    from grasp_core.errors import InputError

    if not all(map(find_spec, ("torch", "onnx", "safetensors"))):
        raise InputError(f'{job} needs torch. In the checkout, run: pip install ".[train]"')
