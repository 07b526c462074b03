"""How well parcels' boxes, corners and normals are found."""

from collections.abc import Callable, Sequence
from math import inf
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from grasp_core.errors import InputError
from grasp_core.frame import Frame
from grasp_core.image_files import write_picture
from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_learning.data import Box, Example
from grasp_learning.data.photo_labels import MIN_VISIBLE_PARCEL, ParcelLabel
from grasp_learning.evaluation.boxes import MIN_JACCARD, MIN_SCORE, average_precisions
from grasp_perception.learned.photo import moved
from grasp_perception.learned.weights import Network
from grasp_perception.parcels.boxes import MIN_CONFIDENCE, find_boxes, overlaps
from grasp_perception.parcels.corners import find_corners
from grasp_perception.parcels.faces import fit_face

_MIN_COMPLETE = 0.5  # of the faces whose corners and normal are scored
_MAX_PICTURES = 24


def score(
    networks: Sequence[Network],
    examples: Sequence[Example],
    out: Path | None = None,
    on_image: Callable[[], None] = lambda: None,
) -> dict[str, Any]:
    """The accuracy is AP50. Corners are scored if their networks follow the first one. They are
    sought in the boxes that were found, and a missed parcel's errors are infinite.

    `out` gets the first pictures, with the true faces in blue and the found ones in green.
    """
    examples = [example for example in examples if example.parcels is not None]
    found, truths, pixels, angles = [], [], [], []
    for example in examples:
        (photo, matrix), labels = example.photo(), example.parcels or ()
        back = cv2.invertAffineTransform(matrix)
        boxes = find_boxes(networks[0], photo, MIN_SCORE)
        edges = moved(np.reshape([it.edges for it in boxes], (-1, 2, 2)), back).reshape(-1, 4)
        found.append([_upright(e, it.confidence) for e, it in zip(edges, boxes, strict=True)])
        truths.append([Box(_upright(it.box), it.visible < MIN_VISIBLE_PARCEL) for it in labels])
        if networks[1:]:
            sure = [box for box in boxes if box.confidence >= MIN_CONFIDENCE]
            outlines = [moved(it, back) for it in find_corners(networks[1:], photo, sure)]
            rgb, depth = example.images()
            assert example.camera
            frame = None if depth is None else Frame(rgb, depth, example.camera)
            for label in (label for label in labels if label.complete >= _MIN_COMPLETE):
                shares = overlaps(np.array([label.box]), edges[: len(sure)])[0]
                outline = (
                    outlines[shares.argmax()] if shares.max(initial=0) >= MIN_JACCARD else None
                )
                pixels.append(
                    inf if outline is None else corner_error(outline, np.array(label.face))
                )
                if frame and label.normal:
                    angles.append(_normal_error(outline, label, frame))
            if out and len(found) <= _MAX_PICTURES:
                faces = [np.array(label.face) for label in labels]
                write_picture(out / f"faces-{example.image.stem}.png", _drawn(rgb, faces, outlines))
        on_image()
    if not (precisions := average_precisions(found, truths)):
        raise InputError("None of those images shows a quarter of a labelled parcel.")
    summary = {"accuracy": precisions[""], "images": len(examples), "ap50": precisions[""]}
    return summary | {
        "faces": len(pixels),
        "corner_px": _spread(pixels),
        "normal_deg": _spread(angles),
    }


def corner_error(found: Array, true: Array) -> float:
    """The mean distance between four corners and four true ones, in whichever order is nearest."""
    orders = [np.roll(true[::way], first, axis=0) for way in (1, -1) for first in range(4)]
    return float(np.linalg.norm(found - orders, axis=2).mean(axis=1).min())


def _normal_error(outline: Array | None, label: ParcelLabel, frame: Frame) -> float:
    if outline is None or not (face := fit_face(outline, frame)):
        return inf
    normal = np.array(label.normal)
    return float(
        np.degrees(np.arctan2(np.linalg.norm(np.cross(face.normal, normal)), face.normal @ normal))
    )


def _drawn(rgb: Array, true: Sequence[Array], found: Sequence[Array]) -> Array:
    picture = rgb.copy()
    for faces, color in ((true, (40, 120, 255)), (found, (0, 255, 0))):
        outlines = [np.rint(face).astype(np.int32) for face in faces]
        cv2.polylines(picture, outlines, True, color, 1, cv2.LINE_AA)
    return picture


def _upright(edges: Any, score: float = 1.0) -> Rectangle:
    left, top, right, bottom = edges
    return Rectangle((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, 0, score)


def _spread(errors: Sequence[float]) -> dict[str, float | None]:
    """None stands for a miss."""
    values = np.quantile(errors or [inf], (0.5, 0.9), method="higher").tolist()
    return {
        key: it if it < inf else None for key, it in zip(("median", "p90"), values, strict=True)
    }
