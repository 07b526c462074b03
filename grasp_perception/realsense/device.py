"""A RealSense, or a recording of one, through pyrealsense2."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyrealsense2 as rs

from grasp_core.cell import CameraSettings
from grasp_core.errors import FaultError, InputError
from grasp_core.files import one_line
from grasp_core.pose import Array
from grasp_perception.realsense.optics import ColorDepth, to_intrinsics, to_pose

COLOR_SIZE = (640, 480)
DEPTH_SIZE = (848, 480)  # a D435's least noisy mode
RATE_HZ = 15

_FIRST_FRAME_S = 5.0
_NEXT_FRAME_S = 2.0
_ENCODINGS = ("rgb8", "bgr8", "rgba8", "bgra8")  # named alike in librealsense and ROS
_READOUT = rs.frame_metadata_value.frame_timestamp
_MID_EXPOSURE = rs.frame_metadata_value.sensor_timestamp
_ARRIVAL = rs.frame_metadata_value.time_of_arrival


@dataclass(frozen=True, eq=False)
class Capture:
    color: Array  # in the camera's `encoding`
    depth_mm: Array  # uint16, aligned to colour
    exposed: float  # by the system clock; for a recording, when it was played


class RealSense:
    """Streams from its construction until `close`. A recording plays in a loop."""

    def __init__(self, settings: CameraSettings, context: rs.context) -> None:
        self._recording = settings.recording
        self._playback: rs.playback | None = None
        self._pipeline = rs.pipeline(context)
        profile = self._play() if self._recording else self._open(settings.serial, context)
        color, depth = (profile.get_stream(kind) for kind in (rs.stream.color, rs.stream.depth))
        self.encoding: str = color.format().name
        if self.encoding not in _ENCODINGS:
            raise InputError(f"Colour is {self.encoding}, not one of {', '.join(_ENCODINGS)}.")
        self.intrinsics = to_intrinsics(color.as_video_stream_profile().get_intrinsics())
        self.depth_from_color = to_pose(color.get_extrinsics_to(depth))  # optical frames
        self._align = rs.align(rs.stream.color)
        self._depth = ColorDepth(self.intrinsics, self.depth_from_color)
        self._exposed = 0.0
        self._deadline = time.monotonic() + _FIRST_FRAME_S

    def poll(self) -> Capture | None:
        """The newest frame, if there is a new one. Raises FaultError once they have stopped."""
        # The calls that wait would try to reconnect an unplugged camera, and block meanwhile.
        frames = self._pipeline.poll_for_frames()
        if not frames and self._played_out():
            # The library's own repeat stalls after some laps, and reusing a pipeline can crash.
            self.close()
            self._pipeline = rs.pipeline()
            self._play()
        # A set may repeat a stream's last image, so it is as old as the older of the two.
        if frames and (exposed := min(map(self._exposure, frames))) != self._exposed:
            self._exposed, self._deadline = exposed, time.monotonic() + _NEXT_FRAME_S
            aligned = self._align.process(frames).get_depth_frame()
            depth = self._depth.millimetres(np.asarray(aligned.get_data()), aligned.get_units())
            return Capture(np.array(frames.get_color_frame().get_data()), depth, exposed)
        if time.monotonic() > self._deadline:
            raise FaultError(
                f"The recording {self._recording} gives no more frames. Record it again."
                if self._recording
                else "The camera sends no frames. Check its USB cable, and plug it in again."
            )
        return None

    def close(self) -> None:
        with suppress(RuntimeError):  # an unplugged camera cannot be told to stop
            self._pipeline.stop()

    def _open(self, serial: str, context: rs.context) -> rs.pipeline_profile:
        config = rs.config()
        config.enable_stream(rs.stream.color, *COLOR_SIZE, rs.format.rgb8, RATE_HZ)
        config.enable_stream(rs.stream.depth, *DEPTH_SIZE, rs.format.z16, RATE_HZ)
        try:
            config.enable_device(_choose(serial, context))
            profile = self._pipeline.start(config)
            for sensor in profile.get_device().query_sensors():
                if sensor.supports(rs.option.global_time_enabled):
                    sensor.set_option(rs.option.global_time_enabled, 1)
        except RuntimeError as error:
            raise FaultError(
                f"Cannot start the camera: {one_line(error)}. It needs a USB 3 port and cable, "
                "librealsense's udev rules, and no other program using it."
            ) from None
        return profile

    def _play(self) -> rs.pipeline_profile:
        if not Path(self._recording).is_file():
            raise InputError(f"There is no recording at {self._recording}. Mend camera.recording.")
        config = rs.config()
        config.enable_stream(rs.stream.color)
        config.enable_stream(rs.stream.depth)
        try:
            config.enable_device_from_file(self._recording, repeat_playback=False)
            self._playback = config.resolve(self._pipeline).get_device().as_playback()
            self._playback.pause()  # or the first stream runs ahead while the second starts
            profile = self._pipeline.start(config)
            self._playback.resume()
            return profile
        except RuntimeError as error:
            raise InputError(
                f"Cannot play {self._recording}: it must be a whole RealSense recording of colour "
                f"and depth ({one_line(error).rpartition('Reason: ')[2]})."
            ) from None

    def _played_out(self) -> bool:
        playback = self._playback
        return playback is not None and playback.current_status() == rs.playback_status.stopped

    def _exposure(self, frame: rs.frame) -> float:
        if self._recording:
            return time.time()
        if frame.frame_timestamp_domain != rs.timestamp_domain.global_time:
            # With no map from the camera's clock to ours, allow one frame for the transfer.
            return frame.get_frame_metadata(_ARRIVAL) / 1e3 - 1 / RATE_HZ
        readout = frame.timestamp / 1e3
        if not all(map(frame.supports_frame_metadata, (_READOUT, _MID_EXPOSURE))):
            return readout
        # Both are microseconds on a 32-bit counter, which wraps.
        lead = frame.get_frame_metadata(_READOUT) - frame.get_frame_metadata(_MID_EXPOSURE)
        return readout - ((lead + 2**31) % 2**32 - 2**31) / 1e6


def _choose(serial: str, context: rs.context) -> str:
    """Starting a pipeline would wait 15 s for a camera that is not there."""
    serials = [device.get_info(rs.camera_info.serial_number) for device in context.query_devices()]
    if not serials:
        raise FaultError("No RealSense camera is connected. Plug one into a USB 3 port.")
    if serial in serials or (not serial and len(serials) == 1):
        return serial or serials[0]
    raise InputError(f"Set camera.serial to a connected camera's: {', '.join(sorted(serials))}.")
