"""Pascal VOC's XML, with labelImg's upright boxes and roLabelImg's rotated ones."""

import math
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from grasp_core.errors import InputError
from grasp_core.files import read_bytes
from grasp_core.rectangle import Rectangle
from grasp_learning.data.example import Box
from grasp_learning.data.label_files import MAX_LABEL_BYTES

_FLAGS = {"": False, "0": False, "false": False, "1": True, "true": True}


@dataclass(frozen=True)
class Annotation:
    path: Path
    image_name: str  # roLabelImg leaves the suffix off
    boxes: tuple[Box, ...]  # as written: unusable ones too, and indices into all of the grasps


def read_annotation(path: Path) -> Annotation | None:
    """None for XML of another kind."""
    content = read_bytes(path, MAX_LABEL_BYTES)
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is cut off or not XML ({error}). Save it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        return None
    boxes = []
    for number, element in enumerate(root.findall("object"), start=1):
        try:
            boxes.append(_box(element))
        except InputError as error:
            raise InputError(f"{path}, object {number}: {error}") from None
    return Annotation(path, PureWindowsPath(_text(root, "filename")).name, tuple(boxes))


def _box(element: ElementTree.Element) -> Box:
    difficult = _text(element, "difficult").lower()
    if difficult not in _FLAGS:
        raise InputError(f"<difficult> is {difficult[:60]!r}. Make it 0 or 1.")
    indices = re.findall(r"[^\s,;]+", _text(element, "grasps"))
    if not all(re.fullmatch(r"\d{1,9}", index) for index in indices):
        raise InputError("<grasps> must list whole numbers from 0, such as 0 3 4.")
    return Box(_rectangle(element), _FLAGS[difficult], tuple(map(int, indices)))


def _rectangle(element: ElementTree.Element) -> Rectangle:
    label = "_".join(_text(element, "name").lower().split())
    if not label:
        raise InputError("it has no <name>. Give it its class.")
    if (rotated := element.find("robndbox")) is not None:
        x, y, width, height, angle = _numbers(rotated, "cx", "cy", "w", "h", "angle")
        if abs(angle) > math.tau + 0.01:  # a full turn may have been rounded up
            raise InputError(f"its <angle> of {angle:g} is over a full turn. Give it in radians.")
        return Rectangle(x, y, width, height, angle % math.pi, label=label)
    if (upright := element.find("bndbox")) is not None:
        left, top, right, bottom = _numbers(upright, "xmin", "ymin", "xmax", "ymax")
        x, y = (left + right) / 2, (top + bottom) / 2
        return Rectangle(x, y, abs(right - left), abs(bottom - top), 0.0, label=label)
    raise InputError("it has no <robndbox> or <bndbox>. Draw its box, or remove it.")


def _numbers(element: ElementTree.Element, *tags: str) -> list[float]:
    numbers = []
    for tag in tags:
        text = _text(element, tag)
        try:
            numbers.append(float(text))
        except ValueError:
            raise InputError(f"<{tag}> is {text[:60]!r}. Give it a number, such as 1.5.") from None
    return numbers


def _text(element: ElementTree.Element, tag: str) -> str:
    return element.findtext(tag, "").strip()
