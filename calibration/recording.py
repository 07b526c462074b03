"""A folder of samples: images, `base_from_tool.csv` and `camera_info.yaml`."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from PIL import Image

from calibration.boards import Board
from calibration.detection import board_seen_instead, detect_board
from calibration.pose_tables import POSE_COLUMNS, read_pose_table
from calibration.refusals import MIN_VIEWS, RefusedError
from calibration.solver import MAX_SAMPLES
from calibration.views import Sample
from grasp_core.camera_files import camera_info, read_intrinsics
from grasp_core.errors import InputError
from grasp_core.frame import Intrinsics
from grasp_core.image_files import read_color
from grasp_core.pose import Array, Pose
from grasp_core.writing import make_folder, write_atomically, yaml_bytes

POSES_FILE = "base_from_tool.csv"
INTRINSICS_FILE = "camera_info.yaml"
UNDONE_FOLDER = "undone"
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
_IMAGES_TO_SEARCH = 3


def find_file(folder: Path, name: str) -> Path:
    """`name` in `folder`, in whatever letter case it has there."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    matches = [path for path in sorted(folder.iterdir()) if path.name.lower() == name]
    return matches[0] if matches and not (folder / name).exists() else folder / name


def read_recording(folder: Path, board: Board) -> tuple[list[Sample], Intrinsics]:
    """A sample for each row of the table, also where its image is lost or shows no board."""
    rows = _read_rows(find_file(folder, POSES_FILE))
    intrinsics = read_intrinsics(find_file(folder, INTRINSICS_FILE), (0, 0))
    files = {path.name: path for path in folder.iterdir()}
    files = {name.lower(): path for name, path in files.items()} | files
    paths = [_image_path(folder, files, name) for name in rows]

    def read(path: Path, name: str) -> tuple[Sample, bool]:
        """With whether its image could be read."""
        try:
            image = read_color(path)
        except InputError as error:
            return Sample(name, rows[name], None, str(error).rstrip(".")), False
        _require_size(image, intrinsics, str(path))
        return Sample(name, rows[name], detect_board(image, board)), True

    results = Parallel(-1, prefer="threads")(map(delayed(read), paths, rows))
    samples = [sample for sample, _ in results]
    readable = [path for path, (_, was_read) in zip(paths, results, strict=True) if was_read]
    if samples and not readable:
        raise InputError(f"No image that {POSES_FILE} names can be read. {samples[0].problem}.")

    found = sum(sample.corners is not None for sample in samples)
    if found < min(MIN_VIEWS, len(readable) / 2):
        some = readable[:: max(1, len(readable) // _IMAGES_TO_SEARCH)][:_IMAGES_TO_SEARCH]
        if (other := board_seen_instead(map(read_color, some), board)) and other != board:
            slip = "size in squares" if other.dictionary == board.dictionary else "dictionary"
            raise RefusedError(f"the board's {slip} looks wrong: the images show {other}.")
    return samples, intrinsics


class Recording:
    """Keeps samples as they are taken. A folder that holds some already is continued.

    The table is replaced in one step, after the image is on disk, so a crash loses at most the
    sample being written. One process writes to a folder at a time.
    """

    def __init__(self, folder: Path, intrinsics: Intrinsics) -> None:
        self.folder, self.intrinsics = make_folder(folder), intrinsics
        self._table = find_file(folder, POSES_FILE)
        self._rows = _read_rows(self._table) if self._table.exists() else {}
        info = find_file(folder, INTRINSICS_FILE)
        if not self._rows or not info.exists():
            write_atomically(info, yaml_bytes(camera_info(intrinsics)))
        elif camera_info(read_intrinsics(info, (0, 0))) != camera_info(intrinsics):
            raise InputError(f"{folder} holds samples with other intrinsics. Use a new folder.")

    def __len__(self) -> int:
        return len(self._rows)

    def append(self, image: Array, base_from_tool: Pose) -> str:
        """Stores an RGB or grey uint8 image with the tool's pose, and returns the sample's name."""
        _require_size(image, self.intrinsics, "The image")
        if not np.isfinite(base_from_tool.as_matrix()).all():
            raise InputError("The tool's pose is not finite.")
        if len(self) >= MAX_SAMPLES:
            raise InputError(f"{self.folder} holds the limit of {MAX_SAMPLES:,} samples.")
        name = f"{max(self._numbers(), default=-1) + 1:03d}.png"
        content = io.BytesIO()
        Image.fromarray(image).save(content, format="png", compress_level=1)
        write_atomically(self.folder / name, content.getvalue())
        self._write({**self._rows, name: base_from_tool})
        return name

    def undo(self) -> str:
        """Takes back the last sample, and returns its name. Its image moves to `undone/`."""
        if not self._rows:
            raise InputError("There is no sample to undo.")
        *kept, (name, _) = self._rows.items()
        self._write(dict(kept))
        (self.folder / UNDONE_FOLDER).mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            (self.folder / name).rename(self.folder / UNDONE_FOLDER / Path(name).name)
        return name

    def _numbers(self) -> Iterator[int]:
        """Those ever given to an image here, so that none is overwritten."""
        paths = [*self.folder.iterdir(), *self.folder.glob(f"{UNDONE_FOLDER}/*")]
        stems = (path.stem for path in (*paths, *map(Path, self._rows)))
        return (int(stem) for stem in stems if stem.isdecimal())

    def _write(self, rows: dict[str, Pose]) -> None:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["image", *POSE_COLUMNS])
        for name, pose in rows.items():
            writer.writerow([name, *(f"{part:.9f}" for part in (*pose.position, *pose.quaternion))])
        write_atomically(self._table, text.getvalue().encode())
        self._rows = rows


def _read_rows(path: Path) -> dict[str, Pose]:
    table = read_pose_table(path, max_bytes=1000 * MAX_SAMPLES)
    if len(table.keys) > MAX_SAMPLES:
        raise InputError(f"{path} has more than the limit of {MAX_SAMPLES:,} samples.")
    rows: dict[str, Pose] = {}
    for name, pose, line in zip(table.keys, table.poses, table.lines, strict=True):
        if not name or name in rows:
            problem = f"{name} is listed twice" if name else "the image's name is missing"
            raise InputError(f"{path}, line {line}: {problem}.")
        rows[name] = Pose.from_matrix(pose)
    return rows


def _image_path(folder: Path, files: dict[str, Path], name: str) -> Path:
    """The file that a row names, perhaps in other letter case or without its suffix."""
    spellings = [name, *(name.lower() + suffix for suffix in ("", *_IMAGE_SUFFIXES))]
    return next((files[each] for each in spellings if each in files), folder / name)


def _require_size(image: Array, intrinsics: Intrinsics, source: str) -> None:
    height, width = image.shape[:2]
    if (width, height) != (intrinsics.width, intrinsics.height):
        raise InputError(
            f"{source} is {width} x {height} but the intrinsics are for {intrinsics.width} x "
            f"{intrinsics.height}. Use the intrinsics for that size."
        )
