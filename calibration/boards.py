"""Calibration boards.

A board's frame has its origin at the centre of the pattern. Seen from the front, x points right,
y up and z out of the printed face.
"""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from grasp_core.errors import InputError, UnknownNameError
from grasp_core.pose import Array, Pose

SQUARES_PER_SIDE = (4, 40)
SQUARE_M = (0.002, 0.5)
# Outside this share of its square, a marker is too small to read or runs into its neighbours.
MARKER_SHARE = (0.2, 0.9)
DICTIONARIES = {
    name.upper(): getattr(cv2.aruco, name) for name in dir(cv2.aruco) if name.startswith("DICT_")
}

_SIZE = r"(\d{1,4})x(\d{1,4})"
_LENGTH = r"(\d*\.?\d+(?:e-?\d+)?)"


@dataclass(frozen=True)
class Board:
    """A ChArUco board or, without a dictionary, a chessboard. Sides are counted in squares."""

    columns: int
    rows: int
    square: float  # metres
    marker: float = 0.0  # metres
    dictionary: str = ""
    legacy: bool = False  # drawn as OpenCV did before 4.6; detection accepts either layout

    def __post_init__(self) -> None:
        fewest, most = SQUARES_PER_SIDE
        if min(self.columns, self.rows) < fewest or max(self.columns, self.rows) > most:
            raise InputError(
                f"A board has {fewest} to {most} squares a side; got {self.columns}x{self.rows}."
            )
        if not SQUARE_M[0] <= self.square <= SQUARE_M[1]:
            raise InputError(
                f"A board's squares are {SQUARE_M[0]} to {SQUARE_M[1]} m wide; got "
                f"{self.square:g}. Give the size in metres: 25 mm is 0.025."
            )
        if self.dictionary:
            self._check_markers()

    def _check_markers(self) -> None:
        if self.dictionary not in DICTIONARIES:
            raise UnknownNameError("dictionary", self.dictionary, DICTIONARIES)
        if not MARKER_SHARE[0] <= self.marker / self.square <= MARKER_SHARE[1]:
            raise InputError(
                f"A marker is {MARKER_SHARE[0]:.0%} to {MARKER_SHARE[1]:.0%} as wide as its "
                f"square; got {self.marker:g} m in {self.square:g} m. The square comes first."
            )
        needed = self.columns * self.rows // 2
        if needed > (available := len(aruco_dictionary(self.dictionary).bytesList)):
            raise InputError(
                f"The board needs {needed} markers but {self.dictionary} has {available}. "
                "Use a larger dictionary."
            )

    def __str__(self) -> str:
        pattern = f"{self.columns}x{self.rows}:{self.square:g}"
        if not self.dictionary:
            return f"chessboard:{pattern}"
        return f"charuco:{pattern}:{self.marker:g}:{self.dictionary}" + ":legacy" * self.legacy

    @property
    def size(self) -> tuple[float, float]:
        """The pattern's width and height in metres."""
        return self.columns * self.square, self.rows * self.square

    @property
    def points(self) -> Array:
        """The inner corners (n, 3) in the board's frame, row by row from the top left."""
        row, column = np.mgrid[1 : self.rows, 1 : self.columns].reshape(2, -1)
        squares = np.column_stack([column - self.columns / 2, self.rows / 2 - row, 0 * row])
        return squares * self.square

    @property
    def symmetries(self) -> Array:
        """The turns (k, 4, 4) that an image cannot tell apart, the identity first.

        Every chessboard has some, because the detector does not order corners by colour.
        """
        count = 1 if self.dictionary else 4 if self.columns == self.rows else 2
        turns = np.arange(count) * 2 * np.pi / count
        return np.array([Pose.from_rpy(rpy=(0, 0, turn)).as_matrix() for turn in turns])

    def charuco(self, pixels_per_square: int) -> cv2.aruco.CharucoBoard:
        """OpenCV's description of this ChArUco board, with lengths in whole pixels."""
        marker = 2 * round(pixels_per_square * self.marker / self.square / 2)
        dictionary = aruco_dictionary(self.dictionary)
        size = (self.columns, self.rows)
        board = cv2.aruco.CharucoBoard(size, pixels_per_square, marker, dictionary)
        board.setLegacyPattern(self.legacy)
        return board


def aruco_dictionary(name: str) -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(DICTIONARIES[name])


def parse_board(spec: str) -> Board:
    """From `charuco:5x7:0.036:0.018:DICT_6X6_250[:legacy]` or `chessboard:10x7:0.025`."""
    text = ":".join(part.strip() for part in spec.lower().split(":"))
    if match := re.fullmatch(f"chessboard:{_SIZE}:{_LENGTH}", text):
        return Board(int(match[1]), int(match[2]), float(match[3]))
    if match := re.fullmatch(rf"charuco:{_SIZE}:{_LENGTH}:{_LENGTH}:(\w+)(:legacy)?", text):
        dictionary = "DICT_" + match[5].removeprefix("dict_").upper()
        square, marker = float(match[3]), float(match[4])
        return Board(int(match[1]), int(match[2]), square, marker, dictionary, bool(match[6]))
    raise InputError(
        f"Cannot read the board {spec!r}. Write charuco:5x7:0.036:0.018:DICT_6X6_250 or "
        "chessboard:10x7:0.025, counted in squares, with lengths in metres."
    )
