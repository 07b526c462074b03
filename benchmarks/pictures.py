"""The README's two pictures: `python benchmarks/pictures.py VIDEO docs`.

VIDEO is from `grasp trial --mount fixed --n 5 --video VIDEO`.
"""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import typer
from compare import PARCELS, PIPES
from PIL import Image, ImageDraw

from grasp_core.cell import load_cell
from grasp_core.picture import draw_grasps
from grasp_perception.registry import detector_of
from grasp_sim.devices import SimulatedDevices
from grasp_sim.world import World

SCENES = {
    **{name: {} for name in ("clutternet", "antipodal", "ppm", "centernet")},
    "roi": {"objects": "tools"},
    "dope": PIPES,
    "parcel": PARCELS,
    "planar": PARCELS,
}
TILE_PX = 300
CLIP_PX = (480, 360)


def tile(name: str, keys: dict) -> np.ndarray:
    cell = load_cell(detector=name, **keys)
    with closing(World(cell, 0)) as world:
        frame = SimulatedDevices(world, cell.parent_from_camera).capture()
    found = detector_of(cell).detect(frame)
    drawn = draw_grasps(frame, found.grasps, cell.gripper_model.face, found.objects)
    picture = Image.fromarray(drawn[:, 80:560]).resize((TILE_PX, TILE_PX), Image.Resampling.LANCZOS)
    ImageDraw.Draw(picture).text((8, 4), name, "white", font_size=20, stroke_width=2, stroke_fill=0)
    return np.pad(picture, ((2, 2), (2, 2), (0, 0)), constant_values=255)


def main(video: Path, folder: Path) -> None:
    tiles = [tile(*scene) for scene in SCENES.items()]
    sheet = np.vstack([np.hstack(tiles[:4]), np.hstack(tiles[4:])])
    Image.fromarray(sheet).save(folder / "detectors.jpg", quality=85)

    film, frames = cv2.VideoCapture(str(video)), []
    while (picture := film.read()[1]) is not None:
        small = cv2.resize(picture, CLIP_PX, interpolation=cv2.INTER_AREA)
        frames.append(Image.fromarray(small[..., ::-1]))
    while np.abs(np.int16(frames[8]) - np.int16(frames[0])).max() < 60:  # the nodes are starting
        del frames[0]
    step = round(1000 / film.get(cv2.CAP_PROP_FPS))
    frames[0].save(
        folder / "trial.webp", save_all=True, append_images=frames[1:], duration=step, quality=55
    )


if __name__ == "__main__":
    typer.run(main)
