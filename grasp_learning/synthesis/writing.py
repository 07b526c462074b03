"""Pictures on disk: Cornell's files for the grasps, and roLabelImg's for the boxes."""

import io
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from PIL import Image

from grasp_core.rectangle import Rectangle
from grasp_core.writing import write_atomically
from grasp_learning.data.example import Box
from grasp_perception.learned.snapshot import Snapshot

_TABLE_DEPTH_M = 1.0  # a picture is orthographic, so any distance would do


@dataclass(frozen=True)
class Picture:
    snapshot: Snapshot
    grasps: list[Rectangle] | None
    boxes: list[Box]


def write(picture: Picture, folder: Path, number: int) -> None:
    """The labels come last, so that an interrupted run leaves none without its images."""
    stem, snapshot = f"pcd{number:04d}", picture.snapshot
    assert snapshot.heights is not None
    Image.fromarray(snapshot.rgb).save(folder / f"{stem}r.png", compress_level=1)
    depth = Image.fromarray((_TABLE_DEPTH_M - snapshot.heights).astype(np.float32))
    depth.save(folder / f"{stem}d.tiff", compression="tiff_adobe_deflate")
    if picture.grasps is not None:
        text = io.BytesIO()
        np.savetxt(text, np.reshape([grasp.corners for grasp in picture.grasps], (-1, 2)), "%.2f")
        write_atomically(folder / f"{stem}cpos.txt", text.getvalue())
    write_atomically(folder / f"{stem}r.xml", _annotation(picture, f"{stem}r.png"))


def _annotation(picture: Picture, image_name: str) -> bytes:
    def add(parent: Element, tag: str, **children: object) -> Element:
        element = SubElement(parent, tag)
        for name, value in children.items():
            SubElement(element, name).text = str(value)
        return element

    root = Element("annotation")
    SubElement(root, "filename").text = image_name
    rows, columns = picture.snapshot.shape
    add(root, "size", width=columns, height=rows, depth=3)
    for box in picture.boxes:
        shape, grasps = box.rectangle, " ".join(map(str, box.grasps))
        facts = {"type": "robndbox", "name": shape.label, "difficult": int(box.difficult)}
        numbers = np.round([shape.x, shape.y, shape.width, shape.height, shape.angle % np.pi], 4)
        sizes = dict(zip(("cx", "cy", "w", "h", "angle"), numbers, strict=True))
        add(add(root, "object", **facts, grasps=grasps), "robndbox", **sizes)
    indent(root)
    return tostring(root, encoding="utf-8")
