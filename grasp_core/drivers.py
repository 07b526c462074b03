"""How a real cell's arm and gripper are reached. A simulated cell always uses the defaults.

No address has a default. A file with an empty one loads, and connecting says what to fill in.
"""

from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from grasp_core.errors import UnknownNameError
from grasp_core.files import Model

_UR_LAST_PIN = 17  # 0-7 standard, 8-15 configurable, 16-17 tool
_SIGNALS = ("close_output", "open_output", "sensor_input")
_DIGITAL = (*_SIGNALS, "sensor_holding", "delay")

_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
_RosName = Annotated[_Text, Field(pattern=r"^(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?$")]
_Host = Annotated[_Text, Field(pattern=r"^[\w.-]*$")]
_Type = Annotated[str, BeforeValidator(lambda value: str(value).strip().lower())]
_Signal = Annotated[int, Field(ge=0, lt=2**32, strict=True)]


class _Driver(Model):
    KEYS: ClassVar[dict[str, tuple[str, ...]]]  # each type, with the keys that are its own

    type: _Type = "action"
    timeout: float = Field(default=0.3, ge=0.05, le=4)  # s without a reading that stop the arm

    @model_validator(mode="after")
    def _own_keys(self) -> Self:
        if self.type not in self.KEYS:
            raise UnknownNameError("driver", self.type, self.KEYS)
        allowed = ("type", "timeout", *self.KEYS[self.type])
        for key in self.model_dump(exclude_defaults=True):
            if key not in allowed:
                raise ValueError(f"{self.type} has no {key}; its keys are {', '.join(allowed)}")
        return self


class ArmDriver(_Driver):
    KEYS = {  # noqa: RUF012
        "action": ("action", "speed_scaling_topic"),
        "motoros2": ("action",),
        "ur_rtde": ("host", "lookahead", "gain"),
    }

    action: _RosName = ""  # in place of the robot file's
    speed_scaling_topic: _RosName = "speed_scaling_state_broadcaster/speed_scaling"
    host: _Host = ""
    lookahead: float = Field(default=0.1, ge=0.03, le=0.2)  # s, of the UR's servoj
    gain: float = Field(default=300, ge=100, le=2000)


class GripperDriver(_Driver):
    KEYS = {  # noqa: RUF012
        "action": ("action",),
        "parallel_action": ("action",),
        "modbus": ("port",),
        "urcap": ("host",),
        "ur_driver_io": ("controller", *_DIGITAL),
        "ur_rtde_io": ("host", *_DIGITAL),
        "motoros2_io": _DIGITAL,
    }

    action: _RosName = ""  # in place of the gripper file's
    port: _Text = ""  # the serial device
    host: _Host = ""  # the UR controller, if it is not the arm driver's host
    controller: _RosName = "io_and_status_controller"
    close_output: _Signal | None = None  # on while the gripper grips
    open_output: _Signal | None = None  # on while fingers are open; a cup's blow-off pulse
    sensor_input: _Signal | None = None
    sensor_holding: bool = True  # the sensor's level while something is held
    delay: float = Field(default=0.5, gt=0, le=5)  # s for the fingers or the vacuum to act

    @model_validator(mode="after")
    def _wired(self) -> Self:
        if self.close_output is not None and self.close_output == self.open_output:
            raise ValueError("close_output and open_output must differ")
        for key in _SIGNALS:
            if self.type.startswith("ur_") and (getattr(self, key) or 0) > _UR_LAST_PIN:
                raise ValueError(f"{key} must be one of a UR's pins, 0 to {_UR_LAST_PIN}")
        return self
