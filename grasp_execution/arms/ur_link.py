"""A read-only RTDE connection to a UR controller, and its state in words."""

import socket
from importlib.util import find_spec
from typing import Any

from grasp_core.errors import FaultError, InputError

RATE_HZ = 125  # a CB3's own rate, and a quarter of an e-Series's
LINK_LOST = "The link to the UR controller is lost."
PLAYING = 2

_PORT = 30004
_CONNECT_S = 2.0
_POWERED_AND_RELEASED = 7
_VARIABLES = (
    "timestamp actual_q robot_mode runtime_state safety_status_bits speed_scaling "
    "target_speed_fraction actual_digital_input_bits actual_digital_output_bits"
)
_SAFETY_BITS = {
    7: "an emergency stop",
    6: "an emergency stop",
    5: "an emergency stop",
    2: "a protective stop",
    4: "a safeguard stop",
    3: "recovery mode",
    8: "a safety violation",
    9: "a safety fault",
    10: "a safety stop",
}


def open_link(host: str, setting: str) -> Any:
    """An RTDEReceiveInterface. Once its link is lost it stays lost, and repeats old values."""
    if not host:
        raise InputError(f"Fill in {setting} in the cell file: the UR controller's address.")
    if find_spec("rtde_receive") is None:
        raise InputError('This driver needs ur_rtde. Install it: pip install ".[ur]"')
    from rtde_receive import RTDEReceiveInterface

    try:
        # The library would wait for minutes, deaf to Ctrl-C, for a host that does not answer.
        socket.create_connection((host, _PORT), _CONNECT_S).close()
        return RTDEReceiveInterface(host, RATE_HZ, _VARIABLES.split())
    except (OSError, RuntimeError, UnicodeError) as error:
        raise FaultError(f"Cannot reach the UR controller at {host}: {error}.") from None


def require_link(link: Any) -> None:
    if not link.isConnected():
        raise FaultError(LINK_LOST)


def require_ready(link: Any) -> None:
    """Raises FaultError unless the arm is free to move."""
    require_link(link)
    bits = link.getSafetyStatusBits()
    for bit, state in _SAFETY_BITS.items():
        if bits >> bit & 1:
            raise FaultError(f"The arm is in {state}. See the pendant.")
    if link.getRobotMode() != _POWERED_AND_RELEASED:
        raise FaultError("The arm is not powered, or its brakes are on. See the pendant.")
