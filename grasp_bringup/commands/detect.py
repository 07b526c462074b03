"""`grasp detect`."""

import json
import statistics
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from grasp_bringup.commands.options import AsJson, Target, Weights

if TYPE_CHECKING:
    from grasp_core.frame import Frame
    from grasp_core.shapes import Volume


def detect(
    color: Annotated[Path, Argument(help="A colour image; or a ROS 2 bag, or a saved frame.")],
    depth: Annotated[
        Path | None, Argument(help="Depth aligned to it: 16-bit PNG, float TIFF or .npy.")
    ] = None,
    intrinsics: Annotated[
        Path | None, Option(help="ROS camera_info YAML, or a 3 x 3 matrix as .txt.")
    ] = None,
    at: Annotated[float, Option(min=0, help="For a bag: seconds from its start.")] = 0,
    topic: Annotated[
        list[str] | None, Option(help="For a bag with several: the colour or depth topic.")
    ] = None,
    detector: Annotated[str, Option(help="A name, or module:Class.")] = "clutternet",
    weights: Weights = None,
    target: Target = None,
    gripper: Annotated[str, Option(help="A name or a file.")] = "robotiq_2f85",
    depth_scale: Annotated[
        float | None, Option(help="Metres per unit.  [default: 0.001, or 1 for floats]")
    ] = None,
    mask: Annotated[Path | None, Option(help="Grasp only where this image is not black.")] = None,
    point: Annotated[
        tuple[float, float] | None, Option(metavar="U V", help="Grasp the object at this pixel.")
    ] = None,
    out: Annotated[Path | None, Option(help="Draw the five best grasps into this file.")] = None,
    maps: Annotated[Path | None, Option(help="Draw the network's maps into this file.")] = None,
    repeat: Annotated[int, Option(min=1, max=10_000, help="Detect this often, for timing.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Find grasps in one RGB-D frame, in the camera's optical frame."""
    from grasp_core import image_files
    from grasp_core.errors import InputError
    from grasp_core.gripper import load_gripper
    from grasp_core.picture import draw_grasps
    from grasp_perception import load_detector

    if depth:
        frame, workspace = _read_images(color, depth, intrinsics, depth_scale), None
    elif intrinsics or depth_scale is not None:
        raise InputError(
            "Give a depth image too. A bag or a saved frame needs no intrinsics or scale."
        )
    else:
        frame, workspace = _read_recording(color, at, topic or [])
    where = image_files.read_mask(mask) if mask else None
    model = load_gripper(gripper)
    durations = []
    with redirect_stdout(sys.stderr):  # what a user's detector prints is not the result
        loaded = load_detector(detector, model, workspace, weights=weights, target=target)
        for _ in range(repeat):
            start = time.perf_counter()
            detection = loaded.detect(frame, where, point)
            durations.append(time.perf_counter() - start)

    if out:
        image_files.write_picture(
            out, draw_grasps(frame, detection.grasps, model.face, detection.objects)
        )
    if maps:
        if not detection.draw_maps:
            reason = f"Rejected: {detection.reasons()}" if not detection.grasps else "It has none"
            raise InputError(f"{detector} drew no maps. {reason}. Leave --maps out.")
        image_files.write_picture(maps, detection.draw_maps())

    report: dict[str, Any] = {
        "grasps": [
            {
                "position": grasp.pose.position.tolist(),
                "quaternion": grasp.pose.quaternion.tolist(),
                "opening": float(grasp.opening),
                "width": float(grasp.width),
                "score": float(grasp.score),
                "label": grasp.label,
                "pixel": frame.intrinsics.project(grasp.pose.position)[0].tolist(),
            }
            for grasp in detection.grasps
        ],
        "objects": [
            {
                "name": found.workpiece.name,
                "position": found.pose.position.tolist(),
                "quaternion": found.pose.quaternion.tolist(),
                "size": found.workpiece.size,
                "score": found.score,
            }
            for found in detection.objects
        ],
        "rejected": dict(detection.rejected),
        "detect_ms": 1000 * statistics.median(durations),
    }
    print(json.dumps(report) if as_json else _as_text(report, detection.reasons()))


def _read_images(color: Path, depth: Path, intrinsics: Path | None, scale: float | None) -> "Frame":
    from grasp_core import Frame, image_files
    from grasp_core.camera_files import read_intrinsics
    from grasp_core.errors import InputError

    if intrinsics is None:
        raise InputError("Images need their camera's --intrinsics.")
    rgb = image_files.read_color(color)
    camera = read_intrinsics(intrinsics, (rgb.shape[1], rgb.shape[0]))
    return Frame(rgb, image_files.read_depth(depth, scale), camera)


def _read_recording(path: Path, at: float, topics: list[str]) -> tuple["Frame", "Volume | None"]:
    from grasp_core import bags, saved_frame

    if path.suffix.lower() == ".npz":
        return saved_frame.read(path)
    return bags.read_frame(path, at, topics), None


def _as_text(report: dict[str, Any], reasons: str) -> str:
    grasps = report["grasps"]
    lines = [f"{len(grasps) or 'No'} grasps in {report['detect_ms']:.0f} ms"]
    if grasps:
        lines.append("score  opening (m)   position (m)             pixel")
    for grasp in grasps[:5]:
        (x, y, z), (u, v) = grasp["position"], grasp["pixel"]
        lines.append(
            f"{grasp['score']:5.2f}  {grasp['opening']:11.3f}  {x:7.3f} {y:7.3f} {z:7.3f}"
            f"   {u:4.0f} {v:4.0f}  {grasp['label']}".rstrip()
        )
    for found in report["objects"]:
        x, y, z = found["position"]
        lines.append(f"{found['name']} at {x:.3f} {y:.3f} {z:.3f}, score {found['score']:.2f}")
    return "\n".join([*lines, f"Rejected: {reasons or 'none'}"])
