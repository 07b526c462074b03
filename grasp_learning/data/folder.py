"""Pairing the images under a folder with their labels, depth and object ids."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from grasp_core.errors import InputError
from grasp_core.rectangle import Rectangle
from grasp_core.workpiece import Workpiece
from grasp_learning.data import cornell, jacquard, photo_labels, tries
from grasp_learning.data.example import Box, DataSet, Example
from grasp_learning.data.label_files import is_usable
from grasp_learning.data.listing import Listing
from grasp_learning.data.photo_labels import Placed
from grasp_learning.data.voc import Annotation, read_annotation

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")

_CORNELL_LABELS = re.compile(r"(pcd\d+)cpos\.txt", re.IGNORECASE)
_CORNELL_IMAGE = re.compile(r"pcd(\d+)r", re.IGNORECASE)
_CORNELL_DEPTHS = ("d.tiff", "d.tif", ".txt")
_JACQUARD_LABELS = re.compile(r"(\d+_.+)_grasps\.txt", re.IGNORECASE)
_JACQUARD_IMAGE = re.compile(r"\d+_(.+)_rgb", re.IGNORECASE)
_JACQUARD_DEPTHS = ("perfect_depth.tiff", "stereo_depth.tiff")


def read_folder(folder: Path) -> DataSet:
    """Every labelled image in `folder` and below. Reads the labels, and none of the pixels."""
    listing = Listing(folder.expanduser())
    grasps = dict(_grasps(listing))
    annotations = _annotations(listing)
    images = sorted(grasps.keys() | annotations.keys())
    photos = list(_photos(listing))
    photos += [Example(it, tries=True) for it in listing.paths if it.name.endswith(tries.SUFFIX)]
    if not images and not photos:
        raise InputError(
            f"{folder} holds no labels. Give a folder with Cornell's pcdNNNNcpos.txt, "
            f"Jacquard's K_ID_grasps.txt, VOC's XML or *{photo_labels.SUFFIX}, and their images."
        )
    object_ids = _object_ids(images, listing)
    examples, skipped = [], 0
    for image in images:
        example = Example(image, _depth(image, listing), object_id=object_ids.get(image))
        written = grasps.get(image, [])
        kept = [index for index, grasp in enumerate(written) if is_usable(grasp)]
        skipped += len(written) - len(kept)
        if image in grasps:
            example = replace(example, grasps=tuple(written[index] for index in kept))
        if image in annotations:
            boxes = tuple(_usable_boxes(annotations[image], kept, len(written)))
            skipped += len(annotations[image].boxes) - len(boxes)
            example = replace(example, boxes=boxes)
        examples.append(example)
    return DataSet(sorted(examples + photos, key=lambda example: example.image), skipped)


def _photos(listing: Listing) -> Iterator[Example]:
    @cache
    def workpieces_in(folder: Path) -> dict[str, Workpiece]:
        path = listing.find(folder, [photo_labels.WORKPIECES])
        return photo_labels.read_workpieces(path) if path else {}

    for path in (it for it in listing.paths if it.name.lower().endswith(photo_labels.SUFFIX)):
        labels, known = photo_labels.read_labels(path), workpieces_in(path.parent)
        image, depth = (
            listing.find(path.parent, [it or ""]) for it in (labels.image, labels.depth)
        )
        if image is None or (labels.depth and depth is None):
            raise InputError(f"{path} needs {labels.depth if image else labels.image} beside it.")
        for name in {label.name for label in labels.poses or ()} - known.keys():
            raise InputError(
                f"{path} names {name!r}, which no {photo_labels.WORKPIECES} beside it describes."
            )
        example = Example(image, depth, object_id=labels.scene, camera=labels.intrinsics)
        if labels.poses is not None:
            example = replace(
                example, poses=tuple(Placed(known[it.name], it) for it in labels.poses)
            )
        yield replace(example, parcels=labels.parcels)


def _grasps(listing: Listing) -> Iterator[tuple[Path, list[Rectangle]]]:
    for path in listing.paths:
        if match := _CORNELL_LABELS.fullmatch(path.name):
            stem, read = f"{match[1]}r", cornell.read_grasps
        elif match := _JACQUARD_LABELS.fullmatch(path.name):
            stem, read = f"{match[1]}_RGB", jacquard.read_grasps
        else:
            continue
        image = listing.find(path.parent, _image_names(stem))
        if image is None:
            raise InputError(f"{path} has no image. Put {stem}.png or .jpg beside it.")
        yield image, read(path)


def _annotations(listing: Listing) -> dict[Path, Annotation]:
    annotations: dict[Path, Annotation] = {}
    for path in listing.paths:
        if path.suffix.lower() == ".xml" and (annotation := read_annotation(path)):
            image = _annotated_image(annotation, listing)
            if image in annotations:
                raise InputError(
                    f"{annotations[image].path} and {path} both label {image.name}. Keep one."
                )
            annotations[image] = annotation
    return annotations


def _annotated_image(annotation: Annotation, listing: Listing) -> Path:
    path, stated = annotation.path, annotation.image_name
    folders = list(filter(None, (path.parent, listing.sibling(path.parent, "JPEGImages"))))
    # The stem comes first, because <filename> goes stale when both files are renamed.
    for names in (_image_names(path.stem), [stated, *_image_names(stated)]):
        for folder in folders:
            if image := listing.find(folder, names):
                return image
    raise InputError(
        f"{path} has no image. Put {path.stem}.png or .jpg beside it, "
        "or give the folder that holds both Annotations and JPEGImages."
    )


def _image_names(stem: str) -> list[str]:
    return [stem + suffix for suffix in IMAGE_SUFFIXES]


def _usable_boxes(annotation: Annotation, kept: list[int], written: int) -> Iterator[Box]:
    """With their indices counted among the grasps that were `kept` of those `written`."""
    renumbered = {old: new for new, old in enumerate(kept)}
    for box in annotation.boxes:
        if max(box.grasps, default=-1) >= written:
            raise InputError(
                f"{annotation.path}: <grasps> names grasp {max(box.grasps)}, but the image has "
                f"{written}, counted from 0. Mend the list, or restore the image's grasp file."
            )
        if is_usable(box.rectangle):
            indices = tuple(renumbered[old] for old in box.grasps if old in renumbered)
            yield replace(box, grasps=indices)


def _depth(image: Path, listing: Listing) -> Path | None:
    if _CORNELL_IMAGE.fullmatch(image.stem):
        return listing.find(image.parent, (image.stem[:-1] + end for end in _CORNELL_DEPTHS))
    if _JACQUARD_IMAGE.fullmatch(image.stem):
        return listing.find(image.parent, (image.stem[:-3] + end for end in _JACQUARD_DEPTHS))
    return None


def _object_ids(images: list[Path], listing: Listing) -> dict[Path, str]:
    ids = {image: match[1] for image in images if (match := _JACQUARD_IMAGE.fullmatch(image.stem))}
    numbers = {
        image: int(match[1]) for image in images if (match := _CORNELL_IMAGE.fullmatch(image.stem))
    }
    files = _id_files({image.parent for image in numbers}, listing)
    tables = {path: cornell.read_object_ids(path) for path in sorted(set(files.values()))}
    for image, number in numbers.items():
        if image.parent in files and number in (table := tables[files[image.parent]]):
            ids[image] = table[number]
    return ids


def _id_files(folders: set[Path], listing: Listing) -> dict[Path, Path]:
    """The z.txt of each folder: the nearest in or above it, or else a lone one to the side."""
    nearest = {}
    for folder in folders:
        places = (folder.resolve(), *folder.resolve().parents)
        paths = (place / name for place in places for name in ("z.txt", "Z.txt", "Z.TXT", "z.TXT"))
        if path := next(filter(Path.is_file, paths), None):
            nearest[folder] = path
    aside = [path for path in listing.paths if path.name.lower() == "z.txt"]
    return dict.fromkeys(folders, aside[0]) if not nearest and len(aside) == 1 else nearest
