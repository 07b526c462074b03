"""Finding a board's corners in an image."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from calibration.boards import DICTIONARIES, Board, aruco_dictionary
from grasp_core.errors import InputError
from grasp_core.pose import Array

MIN_CORNERS = 6
# In squares: markers further than this from their places belong to another layout.
_MAX_MARKER_MISFIT = 0.2
_UNITS_PER_SQUARE = 1000
_HALF_WINDOW_PX = (2, 10)
_SUBPIXEL_STOP = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3)


@dataclass(frozen=True, eq=False)
class Corners:
    ids: Array  # (n,) rows of `Board.points`
    pixels: Array  # (n, 2) u, v; the centre of the first pixel is (0, 0)


def detect_board(image: Array, board: Board) -> Corners | None:
    """The corners in an RGB or grey uint8 image, or None if too few are seen to place the board."""
    grey = _grey(image)
    if not board.dictionary:
        return _detect_chessboard(grey, board)
    # The two layouts have the same corners, and differ only when the number of rows is even.
    layouts = (board.legacy,) if board.rows % 2 else (board.legacy, not board.legacy)
    for legacy in layouts:
        if corners := _detect_charuco(grey, replace(board, legacy=legacy)):
            return corners
    return None


def can_place_board(points: Array) -> bool:
    """Whether there are enough of these board points (n, 3), and not all in one line."""
    return len(points) >= MIN_CORNERS and np.linalg.matrix_rank(points - points[0], tol=1e-6) == 2


def board_seen_instead(images: Iterable[Array], board: Board) -> Board | None:
    """A board that the images do show, among those that `board` is commonly a slip for."""
    for image in images:
        for other in _likely_slips(_grey(image), board):
            if detect_board(image, other):
                return other
    return None


def _likely_slips(grey: Array, board: Board) -> Iterator[Board]:
    columns, rows = board.columns, board.rows
    sizes = [(columns, rows), (rows, columns), (columns + 1, rows + 1), (rows + 1, columns + 1)]
    dictionary = ""
    if board.dictionary:
        # The smaller dictionaries of a family are the first entries of its largest.
        families = [name for name in DICTIONARIES if not name.endswith(("_50", "_100", "_250"))]
        dictionary = max([board.dictionary, *families], key=lambda name: _count_markers(grey, name))
    for columns, rows in sizes:
        with suppress(InputError):
            yield replace(board, columns=columns, rows=rows, dictionary=dictionary)


def _count_markers(grey: Array, dictionary: str) -> int:
    return len(cv2.aruco.ArucoDetector(aruco_dictionary(dictionary)).detectMarkers(grey)[0])


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def _detect_chessboard(grey: Array, board: Board) -> Corners | None:
    columns, rows = board.columns - 1, board.rows - 1
    # Without LARGER, part of a bigger board passes for this one, and another part in each image.
    flags = cv2.CALIB_CB_EXHAUSTIVE | cv2.CALIB_CB_LARGER
    found, pixels, layout = cv2.findChessboardCornersSBWithMeta(grey, (columns, rows), flags)
    if not found or sorted(layout.shape) != sorted((rows, columns)):
        return None
    grid = pixels.reshape(*layout.shape, 2)
    if layout.shape != (rows, columns):
        grid = grid.transpose(1, 0, 2)
    if np.linalg.det([grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]]) < 0:
        grid = grid[::-1]  # in mirrored order, the board would be seen from behind
    return Corners(np.arange(rows * columns), _sharpened(grey, grid.reshape(-1, 2), clear=0.4))


def _detect_charuco(grey: Array, board: Board) -> Corners | None:
    layout = board.charuco(_UNITS_PER_SQUARE)
    pixels, ids, markers, marker_ids = cv2.aruco.CharucoDetector(layout).detectBoard(grey)
    if ids is None:
        return None
    corner_ids, found_ids = (np.array(each, dtype=int).ravel() for each in (ids, marker_ids))
    if not can_place_board(board.points[corner_ids]):
        return None
    places = np.array(layout.getObjPoints())[..., :2]
    known = found_ids < len(places)
    expected = places[found_ids[known]].reshape(-1, 2)
    seen = np.array(markers)[known].reshape(-1, 1, 2)
    flatten, _ = cv2.findHomography(seen, expected, cv2.LMEDS)
    if flatten is None:
        return None
    misfits = np.linalg.norm(cv2.perspectiveTransform(seen, flatten)[:, 0] - expected, axis=1)
    if np.quantile(misfits, 0.8) > _MAX_MARKER_MISFIT * _UNITS_PER_SQUARE:
        return None
    clear = (1 - board.marker / board.square) / 2
    return Corners(corner_ids, _sharpened(grey, pixels.reshape(-1, 2), clear))


def _sharpened(grey: Array, pixels: Array, clear: float) -> Array:
    """Subpixel corners, from windows that reach `clear` squares and so hold no other edge.

    This also removes the half-pixel shift that OpenCV 4.8 gives ChArUco corners.
    """
    square_px = np.median(KDTree(pixels).query(pixels, k=2)[0][:, 1])
    half = int(np.clip(0.8 * clear * square_px, *_HALF_WINDOW_PX))
    start = np.array(pixels, dtype=np.float32, order="C").reshape(-1, 1, 2)
    refined = cv2.cornerSubPix(grey, start, (half, half), (-1, -1), _SUBPIXEL_STOP)
    return refined.reshape(-1, 2).astype(float)
