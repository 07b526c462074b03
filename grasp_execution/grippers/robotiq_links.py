"""The two ways to a Robotiq's registers. Their methods raise OSError, and resend nothing."""

import logging
import re
import socket
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from grasp_core.cell import Cell
from grasp_core.errors import FaultError, InputError
from grasp_core.files import one_line

_SLAVE = 9
_BAUD = 115200
_COMMAND_REGISTER = 0x03E8
_STATUS_REGISTER = 0x07D0
_ACTIVE, _GO = 0x01, 0x08
_URCAP_PORT = 63352
_CONNECT_S = 2.0


@dataclass(frozen=True)
class Status:
    echo: int  # gPR, the position last asked for
    going: bool  # gGTO
    motion: int  # gOBJ
    activation: int  # gSTA
    fault: int  # gFLT
    count: int  # gPO


class Link(Protocol):
    def read(self) -> Status: ...

    def reset(self) -> None: ...

    def activate(self) -> None: ...

    def move(self, count: int, speed: int, force: int) -> None: ...

    def close(self) -> None:
        """Ends the link, and leaves the fingers as they are."""


class ModbusLink:
    def __init__(self, cell: Cell) -> None:
        settings = cell.gripper_driver
        if not settings.port:
            raise InputError("Fill in gripper_driver.port in the cell file: the serial device.")
        try:
            import serial  # noqa: F401 (pymodbus would only miss it later)
            from pymodbus import ModbusException
            from pymodbus.client import ModbusSerialClient
        except ImportError:
            raise InputError(
                'This driver needs pymodbus. Install it: pip install ".[modbus]"'
            ) from None
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # every failure is raised too
        self._failure = ModbusException
        # One garbled reading leaves time for another before the gripper counts as silent.
        wait = settings.timeout / 2
        self._client = ModbusSerialClient(settings.port, baudrate=_BAUD, timeout=wait, retries=0)
        if not self._client.connect():
            raise FaultError(
                f"Cannot open {settings.port}. Check that it exists, that nothing else has it "
                "open, and that you may use it (the dialout group)."
            )

    def read(self) -> Status:
        registers = self._request(self._client.read_holding_registers, _STATUS_REGISTER, count=3)
        if len(registers) != 3:
            raise OSError("its reply is malformed")
        state, _, fault, echo, count, _ = struct.pack(">3H", *registers)
        return Status(echo, bool(state & _GO), state >> 6, state >> 4 & 3, fault & 0x0F, count)

    def reset(self) -> None:
        self._write(0, 0, 0, 0)

    def activate(self) -> None:
        self._write(_ACTIVE, 0, 0, 0)

    def move(self, count: int, speed: int, force: int) -> None:
        self._write(_ACTIVE | _GO, count, speed, force)

    def close(self) -> None:
        self._client.close()

    def _write(self, action: int, count: int, speed: int, force: int) -> None:
        values = [action << 8, count, speed << 8 | force]
        self._request(self._client.write_registers, _COMMAND_REGISTER, values=values)

    def _request(self, function: Callable[..., Any], address: int, **arguments: Any) -> list[int]:
        try:
            reply = function(address, device_id=_SLAVE, **arguments)
        except self._failure:
            raise OSError("no valid reply on the serial port") from None
        if reply.isError():
            raise OSError(f"Modbus exception {reply.exception_code}")
        return reply.registers


class UrCapLink:
    """After one failure it stays closed, since a late answer would be taken for the next one's."""

    def __init__(self, cell: Cell) -> None:
        host = cell.gripper_driver.host or cell.arm_driver.host
        if not host:
            raise InputError(
                "Fill in gripper_driver.host in the cell file: the UR controller's address."
            )
        try:
            self._socket = socket.create_connection((host, _URCAP_PORT), _CONNECT_S)
        except (OSError, UnicodeError) as error:
            raise FaultError(f"Cannot reach the Robotiq URCap at {host}: {error}.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(max(cell.gripper_driver.timeout, _CONNECT_S))

    def read(self) -> Status:
        # The echo comes first, so that a new one never goes with an older motion.
        echo, going, *rest = self._get("PRE", "GTO", "OBJ", "STA", "FLT", "POS")
        return Status(echo, bool(going), *rest)

    def reset(self) -> None:
        self._set("ACT 0 GTO 0 ATR 0")

    def activate(self) -> None:
        self._set("ACT 1")

    def move(self, count: int, speed: int, force: int) -> None:
        self._set(f"POS {count} SPE {speed} FOR {force} GTO 1")

    def close(self) -> None:
        self._socket.close()

    def _get(self, *variables: str) -> list[int]:
        reply = self._exchange(*(f"GET {variable}" for variable in variables))
        if match := re.fullmatch("".join(rf"{name} (\d+)\s*" for name in variables), reply):
            return [int(value) for value in match.groups()]
        raise OSError(f"the URCap cannot read it, as in an emergency stop ({one_line(reply)})")

    def _set(self, values: str) -> None:
        if (reply := self._exchange(f"SET {values}")) != "ack":
            raise OSError(f"the URCap answered {one_line(reply)!r}")

    def _exchange(self, *requests: str) -> str:
        reply = b""
        try:
            self._socket.sendall("".join(f"{request}\n" for request in requests).encode())
            while reply != b"ack" and reply.count(b"\n") < len(requests):  # "ack" ends no line
                if not (more := self._socket.recv(256)):
                    raise OSError("the URCap closed the link")
                reply += more
        except OSError:
            self.close()
            raise
        return reply.decode(errors="replace")
