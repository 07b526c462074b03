"""A Robotiq 2F gripper, behind Modbus RTU on a pty or behind the URCap's socket."""

import os
import selectors
import struct
import tty
from pathlib import Path

import numpy as np

from mocks.sockets import Server

_STROKE = (3, 230)
_ACTIVATION_S = 0.2
_ECHO_DELAY_S = 0.05  # until then the status is still that of the request before
_OVERCURRENT = 0x0E


def crc(frame):
    value = 0xFFFF
    for byte in frame:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0xA001 if value & 1 else 0)
    return struct.pack("<H", value)


class Robotiq:
    def __init__(self, plant):
        self._plant = plant
        self.asked = dict.fromkeys(("ACT", "GTO", "POS", "SPE", "FOR", "ATR"), 0)
        self.activations = self._fault = self._echo = self._going = 0
        self._activated_at = self._due = None

    def tick(self):
        if self._due is not None and self._plant.clock > self._due:
            self._due, self._echo, self._going = None, self.asked["POS"], 1
            closed = self._plant.cell.gripper_model.closed
            self._plant.grip(np.interp(self._echo, _STROKE, (0, closed)))

    def fail(self):
        self._fault = _OVERCURRENT

    def lose_power(self):
        self._activated_at, self.asked["ACT"] = None, 0

    def write(self, values):
        self._plant.commands.append("gripper")
        self.asked |= values
        if not self.asked["ACT"]:
            self._activated_at, self._fault, self._going = None, 0, 0
        elif self._activated_at is None:
            self._activated_at = self._plant.clock
            self.activations += 1
            self._plant.grip(0)
        if self.asked["GTO"] and self.status()["STA"] == 3 and not self._fault:
            self._due = self._plant.clock + _ECHO_DELAY_S

    def status(self):
        plant, since = self._plant, self._activated_at
        closed = plant.cell.gripper_model.closed
        count = round(np.interp(plant.world.finger_position, (0, closed), _STROKE))
        short = np.clip(self._echo, *_STROKE) - count
        stopped = 3 if abs(short) < 5 else 2 if short > 0 else 1
        return {
            "ACT": self.asked["ACT"],
            "GTO": self._going,
            "STA": 0 if since is None else 3 if plant.clock > since + _ACTIVATION_S else 1,
            "OBJ": stopped if plant.fingers_still and self._going else 0,
            "FLT": self._fault,
            "PRE": self._echo,
            "POS": count,
        }


class ModbusRobotiq(Robotiq):
    def __init__(self, mock):
        super().__init__(mock.plant)
        self._selector, self._port = mock.selector, Path(mock.cell.gripper_driver.port)
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        self._port.symlink_to(os.ttyname(self._theirs))
        self._selector.register(self._ours, selectors.EVENT_READ, self._on_bytes)
        self._received, self._unplugged, self._garble = b"", False, False
        self.last_write = b""

    def drop_link(self):
        self._unplugged = True

    def garble_one_reply(self):
        self._garble = True

    def close(self):
        self._selector.unregister(self._ours)
        self._port.unlink()
        os.close(self._ours)
        os.close(self._theirs)

    def _on_bytes(self):
        self._received += os.read(self._ours, 256)
        while len(self._received) >= (size := 15 if self._received[1:2] == b"\x10" else 8):
            frame, self._received = self._received[:size], self._received[size:]
            if frame[0] == 9 and crc(frame[:-2]) == frame[-2:] and not self._unplugged:
                reply = self._answer(frame)
                os.write(self._ours, reply + (b"\0\0" if self._garble else crc(reply)))
                self._garble = False

    def _answer(self, frame):
        function, address, count = struct.unpack_from(">BHH", frame, 1)
        if (function, address, count) == (16, 0x03E8, 3):
            self.last_write = frame
            action, _, _, position, speed, force = frame[7:13]
            bits = {"ACT": action & 1, "GTO": action >> 3 & 1}
            self.write(bits | {"POS": position, "SPE": speed, "FOR": force})
            return frame[:6]
        if (function, address, count) == (3, 0x07D0, 3):
            now = self.status()
            state = now["ACT"] | now["GTO"] << 3 | now["STA"] << 4 | now["OBJ"] << 6
            return bytes([9, 3, 6, state, 0, now["FLT"], now["PRE"], now["POS"], 0])
        return bytes([9, function | 0x80, 2])


class UrCapRobotiq(Robotiq):
    def __init__(self, mock):
        super().__init__(mock.plant)
        host = mock.cell.gripper_driver.host or mock.cell.arm_driver.host
        self._server = Server(mock.selector, (host, 63352), self._on_lines)
        self.close = self._server.close
        self._unreadable = False

    @property
    def visits(self):
        return self._server.visits

    def drop_link(self):
        self._server.hang_up()

    def become_unreadable(self):
        """As when the gripper's own cable is off."""
        self._unreadable = True

    def _on_lines(self, peer):
        for verb, *words in map(str.split, peer.lines()):
            if verb == "SET":
                self.write(dict(zip(words[::2], map(int, words[1::2]), strict=True)))
                peer.send(b"ack")
            else:
                value = "?" if self._unreadable else self.status()[words[0]]
                peer.send(f"{words[0]} {value}\n".encode())
