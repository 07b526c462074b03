"""Divides VGN's scanned objects into those to train on and the third that is kept to measure on.

`python benchmarks/scans.py DATA/objects OUT` links them into OUT/{trained,unseen}/{pile,packed}.
An object that is in both of VGN's sets goes the same way in both.
"""

from pathlib import Path

import typer

SETS = ("pile", "packed")


def main(objects: Path, out: Path) -> None:
    files = [file for name in SETS for file in sorted((objects / name).glob("*.urdf"))]
    unseen = sorted({file.stem for file in files})[1::3]
    for file in files:
        folder = out / ("unseen" if file.stem in unseen else "trained") / file.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        for name in (file.name, f"{file.stem}_collision.obj", f"{file.stem}_visual.obj"):
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(file.with_name(name).resolve())


if __name__ == "__main__":
    typer.run(main)
