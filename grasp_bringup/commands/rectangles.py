"""`grasp rectangles`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grasp_bringup.commands.options import AsJson, Weights


def rectangles(
    color: Annotated[Path, Argument(help="A colour image.")],
    detector: Annotated[str, Option(help="ppm, centernet or roi.")] = "ppm",
    weights: Weights = None,
    target: Annotated[str | None, Option(help="For roi: the one class to grasp.")] = None,
    out: Annotated[Path | None, Option(help="Draw the five best into this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find grasp rectangles, in pixels, from colour alone."""
    from grasp_core.image_files import read_color, write_picture
    from grasp_core.picture import SHOWN
    from grasp_perception import RectangleDetector
    from grasp_perception.learned.sheet import draw_rectangles

    rgb = read_color(color).copy()
    found = RectangleDetector(detector, weights, target).detect(rgb)
    if out:
        draw_rectangles(rgb, found, [])
        write_picture(out, rgb)
    if as_json:
        print(json.dumps({"rectangles": [asdict(rectangle) for rectangle in found]}))
        return
    print("score     x     y  width  height  degrees" if found else "No rectangles")
    for it in found[:SHOWN]:
        sizes = f"{it.x:5.0f} {it.y:5.0f} {it.width:6.0f} {it.height:7.0f}"
        print(f"{it.score:5.2f} {sizes} {math.degrees(it.angle):8.0f}  {it.label}".rstrip())
