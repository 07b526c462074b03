"""Where a spectator's pictures go: into a window, or a video file."""

import os
from contextlib import suppress
from pathlib import Path

import cv2
from PIL import Image

from grasp_core.cell import Cell
from grasp_core.errors import InputError
from grasp_core.files import one_line
from grasp_core.pose import Array
from grasp_sim.d435 import INTRINSICS
from grasp_sim.spectator import FRAMES_PER_S, Screen

_CODECS = {".mp4": "mp4v", ".webm": "VP80"}


class Window:
    """Closing it leaves the run going."""

    def __init__(self) -> None:
        try:
            import tkinter

            from PIL import ImageTk
        except ImportError:
            raise InputError("A window needs Tk. Install it: sudo apt install python3-tk") from None
        self._gone = tkinter.TclError
        try:
            self._root = tkinter.Tk()
        except self._gone as error:
            raise InputError(f"Cannot open a window: {one_line(error)}. Use --video.") from None
        self._root.title("grasp trial")
        self._photo = ImageTk.PhotoImage("RGB", (INTRINSICS.width, INTRINSICS.height))
        tkinter.Label(self._root, image=str(self._photo), border=0).pack()

    def show(self, rgb: Array) -> None:
        with suppress(self._gone):
            self._root.winfo_exists()  # raises once it is closed
            self._photo.paste(Image.fromarray(rgb))
            self._root.update()

    def close(self) -> None:
        with suppress(self._gone):
            self._root.destroy()


class Video:
    def __init__(self, path: Path) -> None:
        _check_file(path)
        codec, size = _CODECS[path.suffix.lower()], (INTRINSICS.width, INTRINSICS.height)
        self._writer = cv2.VideoWriter(
            str(path), cv2.VideoWriter.fourcc(*codec), FRAMES_PER_S, size
        )
        if not self._writer.isOpened():
            raise InputError(
                f"This OpenCV cannot write {path}. Try another of {', '.join(_CODECS)}."
            )

    def show(self, rgb: Array) -> None:
        self._writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self._writer.release()


def open_screens(cell: Cell) -> list[Screen]:
    screens: list[Screen] = [Window()] if cell.watch else []
    return screens + ([Video(Path(cell.video).expanduser().absolute())] if cell.video else [])


def check_screens(cell: Cell) -> None:
    """Raises what opening them would, and leaves nothing behind."""
    if cell.watch:
        Window().close()
    if cell.video:
        _check_file(Path(cell.video).expanduser())


def _check_file(path: Path) -> None:
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"End the video's name with {' or '.join(_CODECS)}.")
    if path.exists():
        raise InputError(f"{path} is already there, and nothing is overwritten. Name another.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write in {path.parent}. Name a folder that is there.")
