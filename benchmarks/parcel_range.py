"""`parcel`'s scores by the camera's distance and resolution, on a folder of synthetic parcels."""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from grasp_learning.data import Example, read_folder
from grasp_learning.evaluation import parcels
from grasp_perception.learned.weights import NETWORKS, load_networks

DISTANCES_M = (0.6, 0.9, 1.2, 1.6)
WIDTHS_PX = (640, 320, 160)


def coarsened(example: Example, width: int, folder: Path) -> Example:
    """With the detail of an image that wide, but at its own size, so that the labels hold."""
    copies = []
    for path, method in ((example.image, Image.BICUBIC), (example.depth, Image.NEAREST)):
        image, copy = Image.open(path), folder / f"{path.name}.tiff"
        small = image.resize((width, width * image.height // image.width), method)
        small.resize(image.size, method).save(copy)
        copies.append(copy)
    return replace(example, image=copies[0], depth=copies[1])


def main(folder: str) -> None:
    networks, examples = load_networks(NETWORKS["parcel"]), read_folder(Path(folder)).examples
    distances = [np.median(it.images()[1][160:320, 240:400]) for it in examples]
    print("distance (m)  width  images  AP50   corners (px at 640)  normals (degrees)")
    for near, far in pairwise(DISTANCES_M):
        chosen = [it for it, each in zip(examples, distances, strict=True) if near <= each < far]
        for width in WIDTHS_PX:
            with TemporaryDirectory() as scratch:
                scores = parcels.score(
                    networks, [coarsened(it, width, Path(scratch)) for it in chosen]
                )
            corners, normals = (
                scores[key]["median"] or np.inf for key in ("corner_px", "normal_deg")
            )
            figures = f"{scores['ap50']:.3f}  {corners:19.2f}  {normals:17.2f}"
            print(f"{near} to {far}    {width:5}  {len(chosen):6}  {figures}")


if __name__ == "__main__":
    main(*sys.argv[1:])
