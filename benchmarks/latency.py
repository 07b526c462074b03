"""clutternet beside the peers, in one run, on simulated piles and on real frames.

`GRASP_DATA=FOLDER python benchmarks/latency.py SHEET.png` also draws its grasps on the real ones.
A peer's time is from one crop to rectangles, as its users run it. Ours is from the whole frame to
filtered grasps; a real frame comes with no pose or workspace.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from peers import GgCnn, GrConvNet
from peers.detectors import Peer
from real_frames import real_frames

from grasp_bringup.speed.detectors import durations
from grasp_bringup.speed.frames import first_frames
from grasp_core import Frame, image_files
from grasp_core.cell import load_cell
from grasp_core.picture import draw_grasps
from grasp_perception import load_detector


def in_middle(peer: Peer, frame: Frame) -> object:
    return peer.in_crop(frame.rgb, frame.depth, np.array([320, 240]))


def main(sheet: Path, data: Annotated[Path, typer.Option(envvar="GRASP_DATA")]) -> None:
    cell = load_cell()
    frames = {
        "simulated piles": first_frames(cell, 20),
        "real, from above": real_frames(data, "table_overhead"),
        "real, oblique": real_frames(data, "table_oblique", "tote"),
    }
    rows = {}
    for name in ("clutternet", "antipodal"):
        placed, bare = (load_detector(name, workspace=it).detect for it in (cell.workspace, None))
        rows[name] = placed, bare, bare
    for kind in (GgCnn, GrConvNet):
        for onnx, runtime in ((False, "eager PyTorch"), (True, "ONNX Runtime")):
            rows[f"{kind.__name__}, {runtime}"] = (
                partial(in_middle, kind(cell.gripper_model, onnx)),
            ) * 3
    print("| Median (worst) ms |", " | ".join(frames), "|\n|---|---|---|---|")
    for name, detects in rows.items():
        times = [
            1000 * np.array(durations(*it)) for it in zip(detects, frames.values(), strict=True)
        ]
        print(
            f"| {name} |", " | ".join(f"{np.median(it):.1f} ({it.max():.0f})" for it in times), "|"
        )

    detect, pad = rows["clutternet"][1], cell.gripper_model.face
    real = real_frames(data, "table_overhead", "table_oblique", "tote", "cartons")
    drawn = [draw_grasps(frame, detect(frame).grasps, pad) for frame in real]
    image_files.write_picture(sheet, np.vstack([np.hstack(drawn[:4]), np.hstack(drawn[4:])]))


if __name__ == "__main__":
    typer.run(main)
