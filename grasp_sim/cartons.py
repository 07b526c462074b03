"""The `parcels` set: cartons of a new size and print at every draw."""

import colorsys
from functools import partial
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator

from grasp_core.pose import Array
from grasp_sim.items import FRICTION, Item, Skin, Solid

NAME = "parcels"
ITEM = "parcel"
MASS_KG = (0.05, 1.5)

_LENGTH_M = (0.07, 0.25)
_SHORTEST_M = 0.04
_HIGHEST_M = 0.15
_DENSITY_KG_M3 = (120, 700)
_CONTENTS_OFF_CENTRE = 0.08  # of each edge
_PRINT_PX_M = 800
_TILE_PX = 128

Color = tuple[float, float, float]


class Cartons:
    def draw(self, rng: Generator) -> Item:
        return carton(draw_size(rng), draw_board(rng), rng)


def draw_size(rng: Generator) -> Array:
    """Length, width and height, each no more than the one before."""
    length = rng.uniform(*_LENGTH_M)
    width = max(length * rng.uniform(0.45, 1), 1.25 * _SHORTEST_M)
    return np.array(
        [length, width, np.exp(rng.uniform(*np.log([_SHORTEST_M, min(width, _HIGHEST_M)])))]
    )


def draw_board(rng: Generator) -> Color:
    """Mostly brown, and now and then white or dyed."""
    kinds = (
        (rng.uniform(0.05, 0.11), rng.uniform(0.12, 0.55), rng.uniform(0.55, 0.9)),
        (rng.random(), rng.uniform(0, 0.06), rng.uniform(0.8, 0.95)),
        (rng.random(), rng.uniform(0.3, 0.8), rng.uniform(0.5, 0.9)),
    )
    return colorsys.hsv_to_rgb(*kinds[rng.choice(3, p=(0.83, 0.12, 0.05))])


def carton(size: Array, board: Color, rng: Generator) -> Item:
    """Half of its mass is the contents', which lie off centre."""
    mass = np.clip(size.prod() * np.exp(rng.uniform(*np.log(_DENSITY_KG_M3))), *MASS_KG)
    offset = 2 * _CONTENTS_OFF_CENTRE * size * rng.uniform(-1, 1, 3)
    solids = Solid(box=tuple(size)), Solid(box=tuple(size / 2), xyz=tuple(offset), density=8)
    skin = Skin(*_unfolded(size), partial(_print, size, board, int(rng.integers(2**32))))
    return Item(ITEM, float(mass), 1.0, solids, friction=rng.uniform(*FRICTION), skin=skin)


def _faces() -> list[tuple[int, ...]]:
    """Each face's axis and side, and the axes that run right and down in its print."""
    return [(axis, side, *sorted({0, 1, 2} - {axis})) for axis, side in product(range(3), (-1, 1))]


def _unfolded(size: Array) -> tuple[Array, Array, Array]:
    """Vertices, triangles, and the vertices' places in a row of six tiles."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    vertices, triangles, places = np.zeros((6, 4, 3)), [], []
    for tile, (axis, side, right, down) in enumerate(_faces()):
        vertices[tile, :, axis] = side / 2
        vertices[tile, :, right], vertices[tile, :, down] = (square - 0.5).T
        outwards = side * (-1 if axis == 1 else 1)
        triangles += [4 * tile + np.array(each)[::outwards] for each in ((0, 1, 2), (0, 2, 3))]
        legible = square if outwards < 0 else (1, 0) + square * (-1, 1)
        places.append((legible + np.array([tile, 0])) / (6, 1))
    return vertices.reshape(-1, 3) * size, np.array(triangles), np.vstack(places)


def _print(size: Array, board: Color, seed: int) -> Array:
    rng, base = np.random.default_rng(seed), 255 * np.array(board)
    tapes = (base * rng.uniform(0.65, 0.9) * (1, 0.9, 0.8), base * 1.12, rng.uniform(30, 240, 3))
    tape = tapes[rng.choice(3, p=(0.55, 0.33, 0.12))].clip(0, 255)
    half_tape = round(min(0.024, size[1] / 4) * _PRINT_PX_M) if rng.random() < 0.7 else 0
    crease, tiles = (base * rng.uniform(0.45, 1.08)).tolist(), []
    for axis, _, right, down in _faces():
        columns, rows = np.rint(size[[right, down]] * _PRINT_PX_M).astype(int).tolist()
        stains = cv2.resize(rng.normal(1, 0.02, (4, 4)), (columns, rows))
        face = (stains[..., None] * base).clip(0, 255).astype(np.uint8)
        if axis == 2 and half_tape:
            face[rows // 2 - half_tape : rows // 2 + half_tape] = tape
            face[rows // 2] = tape * rng.uniform(0.6, 1)  # where the flaps meet
        elif axis == 0 and half_tape:
            face[rows // 2 :, columns // 2 - half_tape : columns // 2 + half_tape] = tape
        for _ in range(rng.integers(4)):
            _stick(face, _label(base, rng), rng)
        cv2.rectangle(face, (0, 0), (columns - 1, rows - 1), crease, 2)
        tiles.append(cv2.resize(face, (_TILE_PX, _TILE_PX), interpolation=cv2.INTER_AREA))
    return np.hstack(tiles)


def _label(board: Array, rng: Generator) -> Array:
    """A bar code or lines of text: on white or coloured paper, or printed on the board itself."""
    paper = (np.full(3, 245), board, rng.uniform(40, 255, 3))[rng.choice(3, p=(0.45, 0.45, 0.1))]
    rows, columns = rng.integers((16, 24), (70, 100)).tolist()
    label, ink = np.full((rows, columns, 3), paper, np.uint8), rng.uniform(10, 90, 3).tolist()
    bars = round(rows * rng.uniform(0.3, 0.9)) if rng.random() < 0.6 else 0
    label[3:bars, 3:-3][:, rng.random(columns - 6) < 0.55] = ink
    line = int(rng.integers(7, 22))
    for row in range(bars + line, rows, line):
        text = "".join(map(chr, rng.integers(48, 91, rng.integers(3, 14))))
        cv2.putText(label, text, (3, row - 2), cv2.FONT_HERSHEY_SIMPLEX, line / 32, ink)
    return np.rot90(label, int(rng.integers(4)))


def _stick(face: Array, label: Array, rng: Generator) -> None:
    room = np.subtract(face.shape[:2], label.shape[:2])
    if room.min() > 6:
        row, column = rng.integers(3, room - 2)
        face[row : row + len(label), column : column + label.shape[1]] = label
