"""Pneumatic fingers or a suction cup, switched by digital outputs."""

from collections.abc import Callable

from grasp_core.errors import InputError
from grasp_execution.arms.reporter import report_joints
from grasp_execution.connection import Connection
from grasp_execution.grippers.signals import Signals

_REPORT_PERIOD_S = 0.05


class DigitalGripper:
    """With no encoder, its fingers are reported where they were last sent: at first, open."""

    def __init__(
        self, connection: Connection, open_signals: Callable[[Connection], Signals]
    ) -> None:
        cell = connection.node.cell
        self._connection, self._model = connection, cell.gripper_model
        self._wiring = wiring = cell.gripper_driver
        if not self._model.binary:
            raise InputError(
                f"The {wiring.type} driver only opens fully or closes, but the file of "
                f"{self._model.name} does not say 'binary: true'."
            )
        if wiring.close_output is None and (wiring.open_output is None or self._model.cup):
            raise InputError(
                "Fill in gripper_driver.close_output in the cell file: the output that grips."
            )
        self._signals = open_signals(connection)
        self._position = 0.0
        if joint := self._model.joint_names[:1]:
            report_joints(connection, joint, lambda: [self._position], _REPORT_PERIOD_S)

    def opening(self) -> float:
        return 0.0 if self._model.cup else self._model.opening_at(self._position)

    def open(self, opening: float) -> None:
        self._switch(off=self._wiring.close_output, on=self._wiring.open_output)
        self._position = 0.0
        self._connection.pause(self._wiring.delay)
        if self._model.cup:
            self._switch(off=self._wiring.open_output, on=None)

    def close(self) -> None:
        self._switch(off=self._wiring.open_output, on=self._wiring.close_output)
        self._position = float(self._model.closed)
        self._connection.pause(self._wiring.delay)

    def holding(self) -> bool:
        sensor = self._wiring.sensor_input
        return sensor is None or self._signals.read(sensor) == self._wiring.sensor_holding

    def _switch(self, off: int | None, on: int | None) -> None:
        """Off comes first, so that a valve's two coils are never on together."""
        for output, level in ((off, False), (on, True)):
            if output is not None:
                self._signals.write(output, level)
