"""The files under a folder, to be looked up in any letter case."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from grasp_core.errors import InputError


class Listing:
    """Leaves out hidden files and folders, such as the ._ twins that macOS adds."""

    def __init__(self, folder: Path) -> None:
        self.paths = sorted(_walk(folder))
        self._by_name = {(path.parent, path.name.lower()): path for path in self.paths}
        self._folders = {(each.parent, each.name.lower()): each for each, _ in self._by_name}

    def find(self, folder: Path, names: Iterable[str]) -> Path | None:
        """The first of `names` that is in `folder`."""
        found = (self._by_name.get((folder, name.lower())) for name in names)
        return next(filter(None, found), None)

    def sibling(self, folder: Path, name: str) -> Path | None:
        """The folder of that name beside `folder`, if it has files."""
        return self._folders.get((folder.parent, name.lower()))


def _walk(folder: Path) -> Iterator[Path]:
    seen = set()  # a link may lead to a folder twice, or in a circle
    for parent, folders, files in os.walk(folder, onerror=_refuse, followlinks=True):
        place = Path(parent)
        if (real := place.resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (place / name for name in files if not name.startswith("."))


def _refuse(error: OSError) -> None:
    raise InputError(
        f"Cannot read {error.filename}: {error.strerror}. Give a folder of labelled images."
    )
