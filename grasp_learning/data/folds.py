"""Cross-validation folds that do not depend on which other files are present."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from grasp_core.errors import InputError, UnknownNameError
from grasp_learning.data.example import Example


def split(
    examples: Iterable[Example], by: Literal["image", "object"], fold: int, folds: int = 5
) -> tuple[list[Example], list[Example]]:
    """The rest, and those held out. Fold f of 10 lies inside fold f % 5 of 5."""
    if by not in ("image", "object"):
        raise UnknownNameError("split", by, ("image", "object"))
    if folds < 2:
        raise InputError(f"A split needs at least 2 folds; got {folds}.")
    if not 0 <= fold < folds:
        raise InputError(f"No fold {fold}. Choose from 0 to {folds - 1}.")
    rest: list[Example] = []
    held_out: list[Example] = []
    for example in examples:
        digest = hashlib.sha256(_identity(example, by).lower().encode(errors="replace")).digest()
        (held_out if int.from_bytes(digest) % folds == fold else rest).append(example)
    return rest, held_out


def _identity(example: Example, by: str) -> str:
    if by == "image":
        return example.image.stem
    if example.object_id is None:
        raise InputError(
            f"{example.image} has no object id. List it in a z.txt in its folder or above "
            "(rows of 'image number, object id', for pcdNNNNr images), or split by image."
        )
    return example.object_id


def usual_split(examples: Iterable[Example]) -> Literal["image", "object"]:
    """By object if any image names its own, so that a gap in z.txt is refused, not passed over."""
    return "object" if any(example.object_id for example in examples) else "image"
