"""The images that a run trains on, and those that it watches its progress on."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from grasp_core.errors import InputError
from grasp_learning.data import Example, read_folder, split, usual_split
from grasp_learning.data.example import Labels
from grasp_learning.training.settings import Settings

_MAX_VALIDATION = 100  # images of each folder


@dataclass(frozen=True)
class Corpus:
    training: list[list[Example]]  # by folder
    validation: dict[Path, list[Example]]
    shares: list[float]
    skipped: int

    @property
    def examples(self) -> list[Example]:
        return [example for source in self.training for example in source]

    @property
    def fingerprint(self) -> str:
        """It changes with the labels, and with the names and sizes of the files."""
        digest = hashlib.sha256()
        for it in self.examples:
            files = [(file.name, file.stat().st_size) for file in (it.image, it.depth) if file]
            digest.update(ascii((files, it.grasps, it.boxes)).encode())
            digest.update(ascii((it.camera, it.poses, it.parcels)).encode() if it.camera else b"")
        return f"{len(self.examples)} ({digest.hexdigest()[:8]})"


def gather(settings: Settings, labels: Labels) -> Corpus:
    """Validation takes a tenth of each folder, from beside the held-out fold."""
    if settings.shares and len(settings.shares) != len(settings.folders):
        raise InputError(f"Give one share for each of the {len(settings.folders)} folders.")
    training, validation, skipped = [], {}, 0
    for folder in settings.folders:
        data = read_folder(folder)
        skipped += data.skipped
        examples = [example for example in data.examples if getattr(example, labels) is not None]
        by = settings.split or usual_split(data.examples)
        if settings.fold is not None:
            examples, _ = split(examples, by, settings.fold)
        if settings.validation:
            rest, watched = split(examples, by, ((settings.fold or 0) + 1) % 5, folds=10)
            if watched := [example for example in watched if getattr(example, labels) and rest]:
                examples, validation[folder] = rest, watched[:_MAX_VALIDATION]
        if not any(getattr(example, labels) for example in examples):
            raise InputError(f"{folder} has no {labels} to train {settings.network} on.")
        training.append(examples)
    shares = np.array(settings.shares or [len(source) ** 0.5 for source in training])
    return Corpus(training, validation, (shares / shares.sum()).tolist(), skipped)
