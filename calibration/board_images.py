"""A board as an image of known size, and as a page to print."""

import io
from dataclasses import dataclass

import numpy as np

from calibration.boards import Board
from grasp_core.pose import Array

# Width and height in metres. The first is the overlap of A4 and US Letter.
_PAPERS = {"A4 or Letter": (0.210, 0.2794), "A4": (0.210, 0.297), "A3": (0.297, 0.420)}
_PAGE_MARGIN_M = 0.008
_FOOTER_M = 0.016
_RULER_M = 0.1
_INCH_M = 0.0254
_MAX_PRINT_PIXELS = 4800


@dataclass(frozen=True, eq=False)
class BoardImage:
    """A board's face. The board's frame is at its centre: x right, y to row 0, z to the viewer."""

    pixels: Array  # (rows, columns) uint8
    width: float  # metres, from outer edge to outer edge, margin included
    height: float


def board_image(board: Board, pixels_per_square: int = 120, margin: float = 0.5) -> BoardImage:
    """The pattern inside a white border of `margin` squares, which a chessboard needs."""
    if board.dictionary:
        size = (board.columns * pixels_per_square, board.rows * pixels_per_square)
        pattern = board.charuco(pixels_per_square).generateImage(size)
    else:
        squares = np.indices((board.rows, board.columns)).sum(axis=0) % 2 * 255
        pattern = squares.repeat(pixels_per_square, axis=0).repeat(pixels_per_square, axis=1)
    border = round(margin * pixels_per_square)
    pixels = np.pad(pattern.astype(np.uint8), border, constant_values=255)
    height, width = np.array(pixels.shape) * board.square / pixels_per_square
    return BoardImage(pixels, float(width), float(height))


def paper_for(board: Board) -> tuple[str, float, float]:
    """The name, width and height in metres of the smallest paper that holds the board."""
    width, height = np.array(board.size) + 2 * _PAGE_MARGIN_M + (0, _FOOTER_M)
    for name, (short, long) in _PAPERS.items():
        for page in ((short, long), (long, short)):
            if width <= page[0] and height <= page[1]:
                return name, *page
    width = max(width, _PAPERS["A4"][0])
    return f"{width * 1000:.0f} x {height * 1000:.0f} mm", float(width), float(height)


def printable_pdf(board: Board) -> bytes:
    """One page with the board at true scale, its description, and a bar to check the scale by."""
    from matplotlib.figure import Figure  # slow to load, and the simulator needs only the image

    _, page_width, page_height = paper_for(board)
    figure = Figure(figsize=(page_width / _INCH_M, page_height / _INCH_M))
    page = figure.add_axes((0, 0, 1, 1))
    pixels_per_square = min(360, _MAX_PRINT_PIXELS // max(board.columns, board.rows) // 2 * 2)
    image = board_image(board, pixels_per_square, margin=0)
    left, bottom = (page_width - image.width) / 2, (page_height + _FOOTER_M - image.height) / 2
    extent = (left, left + image.width, bottom, bottom + image.height)
    page.imshow(image.pixels, cmap="gray", interpolation="none", extent=extent, aspect="auto")

    start = (page_width - _RULER_M) / 2
    page.plot([start, start + _RULER_M], [_PAGE_MARGIN_M] * 2, "k|-", linewidth=0.6)
    caption = f"{board}   Print at 100%: this bar is {_RULER_M * 1000:.0f} mm."
    page.text(page_width / 2, _PAGE_MARGIN_M + 0.002, caption, ha="center", fontsize=7)
    page.set(xlim=(0, page_width), ylim=(0, page_height))
    page.set_axis_off()
    content = io.BytesIO()
    figure.savefig(content, format="pdf")
    return content.getvalue()
