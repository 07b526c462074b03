"""Digital inputs and outputs on an arm's controller. A failure raises FaultError."""

from typing import Any, Protocol

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from grasp_core.errors import FaultError
from grasp_core.files import one_line
from grasp_execution.arms.ur_link import open_link, require_link
from grasp_execution.connection import ANSWER_S, Connection
from grasp_ros import provide_interfaces

_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_PINS_PER_BANK = 8
_MOTOROS2_CODES = {
    1001: "that address cannot be read",
    1002: "that address cannot be written; general outputs start at 10010",
    1003: "that value does not suit the address",
}


class Signals(Protocol):
    def write(self, output: int, level: bool) -> None:
        """Returns once the controller has taken it."""

    def read(self, pin: int) -> bool:
        """An input's level after this call."""


class UrDriverSignals:
    """Through the UR ROS 2 driver's I/O controller."""

    def __init__(self, connection: Connection) -> None:
        provide_interfaces("ur_msgs")
        from ur_msgs.msg import IOStates
        from ur_msgs.srv import SetIO

        node, settings = connection.node, connection.node.cell.gripper_driver
        self._connection, self._states_type = connection, IOStates
        self._topic = f"{settings.controller}/io_states"
        self._states = b""
        if settings.sensor_input is not None:
            # They come at up to 500 Hz, so only those that are asked for are decoded.
            node.create_subscription(IOStates, self._topic, self._on_states, _NEWEST, raw=True)
        self._client = connection.service_client(SetIO, f"{settings.controller}/set_io")

    def write(self, output: int, level: bool) -> None:
        kind = self._client.srv_type.Request
        request = kind(fun=kind.FUN_SET_DIGITAL_OUT, pin=output, state=float(level))
        if not self._connection.call(self._client, request).success:
            raise FaultError(f"The UR driver could not set the gripper's output {output}.")

    def read(self, pin: int) -> bool:
        self._connection.poll()
        self._states = b""
        silent = f"The gripper's sensor cannot be read: {self._topic} is silent."
        raw = self._connection.wait(lambda: self._states, ANSWER_S, lambda: silent)
        inputs = deserialize_message(raw, self._states_type).digital_in_states
        return any(each.state for each in inputs if each.pin == pin)

    def _on_states(self, raw: bytes) -> None:
        self._states = raw


class UrRtdeSignals:
    """Straight to a UR controller."""

    def __init__(self, connection: Connection) -> None:
        cell = connection.node.cell
        self._connection, self._host = connection, cell.gripper_driver.host or cell.arm_driver.host
        self._link = open_link(self._host, "gripper_driver.host")
        connection.cleanup.callback(self._link.disconnect)
        connection.watchers.append(lambda: require_link(self._link))

    def write(self, output: int, level: bool) -> None:
        """The library's link lasts for this one write. A kept one would reconnect and resend."""
        from rtde_io import RTDEIOInterface

        if self._level(self._link.getActualDigitalOutputBits, output) == level:
            return
        try:
            io = RTDEIOInterface(self._host)
            bank, number = divmod(output, _PINS_PER_BANK)
            setters = (io.setStandardDigitalOut, io.setConfigurableDigitalOut, io.setToolDigitalOut)
            setters[bank](number, level)
            # The library only says that it has sent it.
            self._connection.wait(
                lambda: bool(self._link.getActualDigitalOutputBits() >> output & 1) == level,
                ANSWER_S,
                lambda: f"The UR did not set the gripper's output {output}.",
            )
            io.disconnect()
        except RuntimeError as error:
            raise FaultError(f"Cannot set the gripper's output: {one_line(error)}") from None

    def read(self, pin: int) -> bool:
        return self._level(self._link.getActualDigitalInputBits, pin)

    def _level(self, bits: Any, pin: int) -> bool:
        stamp = self._link.getTimestamp()
        self._connection.wait(
            lambda: self._link.getTimestamp() != stamp,
            ANSWER_S,
            lambda: "The gripper's signals are stale. Check the link to the UR controller.",
        )
        return bool(bits() >> pin & 1)


class MotoRos2Signals:
    """By a Yaskawa controller's logical addresses, such as 10010 for the first general output."""

    def __init__(self, connection: Connection) -> None:
        provide_interfaces("motoros2_interfaces")
        from motoros2_interfaces.srv import ReadSingleIO, WriteSingleIO

        self._connection = connection
        self._writer = connection.service_client(WriteSingleIO, "write_single_io")
        self._reader = connection.service_client(ReadSingleIO, "read_single_io")

    def write(self, output: int, level: bool) -> None:
        self._call(self._writer, address=output, value=int(level))

    def read(self, pin: int) -> bool:
        return bool(self._call(self._reader, address=pin).value)

    def _call(self, client: Any, **fields: int) -> Any:
        answer = self._connection.call(client, client.srv_type.Request(**fields))
        if code := answer.result_code:
            cause = _MOTOROS2_CODES.get(code, answer.message)
            raise FaultError(
                f"MotoROS2 refused the gripper's signal {fields['address']}: {cause} (code {code})."
            )
        return answer
