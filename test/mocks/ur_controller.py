"""A UR controller's RTDE, dashboard and script ports, running ur_rtde's control script."""

import struct
import time

import numpy as np

from mocks.sockets import Server

CB3, E_SERIES = (3, 15), (5, 11)

_STOPPED, _PLAYING, _PAUSED = 1, 2, 4
_NORMAL, _PROTECTIVE_STOP, _SAFEGUARD_STOP, _EMERGENCY_STOP = 0, 2, 4, 7
_READY, _DONE = 1, 2
_CLEAR, _SERVO_J, _SERVO_STOP, _SET_PAYLOAD, _SET_WATCHDOG, _STOP_SCRIPT = 0, 11, 16, 17, 35, 255
_FORMATS = {
    "DOUBLE": "d",
    "INT32": "i",
    "UINT8": "B",
    "UINT32": "I",
    "UINT64": "Q",
    "VECTOR6D": "6d",
}


def _type_of(name):
    if name in ("runtime_state", "speed_slider_mask") or name.endswith("_status_bits"):
        return "UINT32"
    if "_int_register_" in name or name == "robot_mode":
        return "INT32"
    if name.startswith("actual_digital"):
        return "UINT64"
    if "digital_output" in name or name.endswith(("_mask", "_type")):
        return "UINT8"
    return "VECTOR6D" if name in ("actual_q", "external_force_torque") else "DOUBLE"


def _layout(names):
    return ">" + "".join(_FORMATS[_type_of(name)] for name in names)


def _packet(kind, payload):
    return struct.pack(">Hc", 3 + len(payload), kind) + payload


class UrController:
    def __init__(self, mock):
        self._plant, self._wiring, self._version = mock.plant, mock.wiring, mock.ur_version
        host = mock.cell.arm_driver.host
        self._rtde = Server(mock.selector, (host, 30004), self._on_rtde)
        self._servers = [
            self._rtde,
            Server(mock.selector, (host, 29999), self._on_dashboard, b"Connected: mock\n"),
            Server(mock.selector, (host, 30003), self._on_script),
        ]
        self.runtime, self._safety, self._acknowledgement = _STOPPED, _NORMAL, 0
        self.payload = self.watchdog = None
        self.fastest_step = 0.0  # rad, between two servoJ targets
        self._fed_at, self._frozen = 0.0, None

    def tick(self):
        hungry = self.watchdog and time.monotonic() - self._fed_at > 1 / self.watchdog
        if hungry and self.runtime == _PLAYING:
            self._end_program("watchdog")
        state = self._frozen or self._state()
        for peer in self._rtde.peers:
            if getattr(peer, "started", False) and not self._rtde.unplugged:
                values = np.hstack([np.array(state.get(n, 0), object) for n in peer.outputs])
                peer.send(_packet(b"U", b"\x01" + struct.pack(_layout(peer.outputs), *values)))

    def close(self):
        for server in self._servers:
            server.close()

    @property
    def visits(self):
        return sum(server.visits for server in self._servers)

    def protective_stop(self):
        """The script goes on reading as playing and ready, so servoJ goes on returning True."""
        self._safety = _PROTECTIVE_STOP
        self._plant.halt("controller")

    def emergency_stop(self):
        self._safety = _EMERGENCY_STOP
        self._end_program("controller")

    def safeguard_stop(self):
        self._safety = _SAFEGUARD_STOP
        self.runtime = _PAUSED if self.runtime == _PLAYING else self.runtime
        self._plant.halt("controller")

    def reset_safety(self):
        self._safety = _NORMAL
        self.runtime = _PLAYING if self.runtime == _PAUSED else self.runtime

    def abort(self):
        """The pendant's stop button."""
        self._end_program("controller")

    def play_another_program(self):
        self.runtime = _PLAYING

    def freeze_joints(self):
        self._frozen = self._state()

    def drop_link(self):
        for server in self._servers:
            server.refusing = True
            server.hang_up()

    def drop_and_restore_link(self):
        for server in self._servers:
            server.hang_up()

    def unplug(self):
        for server in self._servers:
            server.unplug()

    def plug_in(self):
        for server in self._servers:
            server.plug_in()

    def _state(self):
        return {
            "timestamp": self._plant.clock,
            "actual_q": self._plant.world.joints,
            "robot_mode": 7,
            "robot_status_bits": 1 | (self.runtime == _PLAYING) << 1,
            "runtime_state": self.runtime,
            "safety_status_bits": 1 << self._safety,
            "speed_scaling": float(self.runtime == _PLAYING),
            "target_speed_fraction": self._plant.slider,
            "actual_digital_input_bits": sum(1 << pin for pin in self._wiring.inputs),
            "actual_digital_output_bits": sum(1 << pin for pin in self._wiring.outputs),
            "output_int_register_0": self._acknowledgement,
        }

    def _on_rtde(self, peer):
        while len(peer.received) >= (size := max(3, int.from_bytes(peer.received[:2]))):
            kind, payload = peer.received[2:3], peer.received[3:size]
            peer.received = peer.received[size:]
            if kind == b"U":
                names = peer.recipes[payload[0] - 1]
                values = struct.unpack_from(_layout(names), payload, 1)
                self._on_inputs(dict(zip(names, values, strict=False)))
            else:
                peer.send(_packet(kind, self._reply(peer, kind, payload)))

    def _reply(self, peer, kind, payload):
        if kind == b"v":
            return struct.pack(">4I", *self._version, 0, 0)
        if kind in b"OI":
            names = payload[8 if kind == b"O" else 0 :].decode().strip(",").split(",")
            if kind == b"O":
                peer.outputs, number = names, 1
            else:
                peer.recipes = [*getattr(peer, "recipes", []), names]
                number = len(peer.recipes)
            return bytes([number]) + ",".join(map(_type_of, names)).encode()
        if kind in b"SP":
            peer.started = kind == b"S"
        return b"\x01"

    def _on_inputs(self, inputs):
        for bank, first in (("standard", 0), ("configurable", 8), ("tool", 16)):
            for bit in range(8):
                if inputs.get(f"{bank}_digital_output_mask", 0) >> bit & 1:
                    self._wiring.write(first + bit, inputs[f"{bank}_digital_output"] >> bit & 1)
        if "input_int_register_0" in inputs:
            self._fed_at = time.monotonic()
            command, *values = inputs.values()
            if command == _SERVO_J:
                self._plant.commands.append("move")
            if self.runtime == _PLAYING:
                self._run(command, values)

    def _run(self, command, values):
        self._acknowledgement = _READY if command in (_CLEAR, _SERVO_J) else _DONE
        if command == _SERVO_J and self._safety == _NORMAL:
            step = np.abs(values[:6] - self._plant.target).max()
            self.fastest_step = max(self.fastest_step, step)
            self._plant.target, self._plant.stopped_by = np.array(values[:6]), ""
        elif command == _SERVO_STOP:
            self._plant.halt("executor")
        elif command == _SET_PAYLOAD:
            self.payload = values
        elif command == _SET_WATCHDOG:
            self.watchdog = values[0]
        elif command == _STOP_SCRIPT:
            self._end_program("executor")

    def _end_program(self, cause):
        self.runtime, self.watchdog = _STOPPED, None
        self._plant.halt(cause)

    def _on_script(self, peer):
        if "end" in peer.lines():
            self._plant.commands.append("take control")
            self.runtime, self._acknowledgement, self.watchdog = _PLAYING, _READY, None

    def _on_dashboard(self, peer):
        answers = {
            "PolyscopeVersion": "URSoftware {}.{}.0.0".format(*self._version),
            "get serial number": "20000000000",
            "is in remote control": "true",
            "stop": "Stopped",
        }
        for line in peer.lines():
            if line == "stop":
                self._end_program("executor")
            peer.send(f"{answers[line]}\n".encode())
