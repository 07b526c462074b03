"""The calibration board in the simulated cell."""

import mujoco
import numpy as np

from calibration.board_images import board_image
from calibration.boards import parse_board
from grasp_core.cell import Cell
from grasp_core.errors import InputError
from grasp_core.robot import FLANGE
from grasp_execution.model import Part, placed

_RAISED_M = 0.0005  # off the plate that carries it


def add_board(spec: mujoco.MjSpec, cell: Cell) -> None:
    """On the table for a wrist camera, and on the flange for a fixed one."""
    if cell.mounting.board is None:
        raise InputError(f"The cell does not place the board: give mounts.{cell.mount}.board.")
    image = board_image(parse_board(cell.board))
    rows, columns = image.pixels.shape
    texture = spec.add_texture(
        name="board", type=mujoco.mjtTexture.mjTEXTURE_2D, width=columns, height=rows, nchannel=3
    )
    texture.data = np.repeat(image.pixels, 3).tobytes()
    spec.add_material(name="board", specular=0).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = (
        "board"
    )

    holder = spec.worldbody if cell.mount == "wrist" else spec.body(FLANGE)
    holder.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=(image.width / 2, image.height / 2, _RAISED_M),
        material="board",
        mass=0,
        contype=Part.NOTHING,
        conaffinity=Part.NOTHING,
        **placed(cell.mounting.board.pose),
    )
