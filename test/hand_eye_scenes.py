"""Simulated views of a board whose true calibration is known, for tests and benchmarks."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.board_images import board_image
from calibration.boards import Board
from calibration.detection import Corners
from calibration.timed_poses import Stream
from calibration.views import Sample
from grasp_core import Intrinsics, Pose

CHARUCO = Board(7, 5, 0.035, 0.025, "DICT_4X4_50")
CAMERA = Intrinsics(640, 480, 615.0, 615.0, 319.5, 239.5)
# The camera in its parent frame, and the board in the frame that holds it.
TRUTH = {
    "wrist": (
        Pose.from_rpy((0.03, -0.06, 0.05), (0.1, -0.05, 1.5)),
        Pose.from_rpy((0.5, 0.1, 0.0), (0.0, 0.0, 0.4)),
    ),
    "fixed": (
        Pose.from_rpy((0.9, 0.3, 0.9), (-2.6, 0.1, 1.7)),
        Pose.from_rpy((0.02, 0.08, 0.15), (1.4, 0.1, 0.2)),
    ),
}
FACING = Pose.from_rpy(rpy=(np.pi, 0, 0))


@dataclass(frozen=True)
class Scene:
    samples: list[Sample]
    camera_from_boards: list[Pose]
    parent_from_camera: Pose

    def error(self, found):
        """Metres and radians between a camera pose and the truth."""
        truth = self.parent_from_camera
        return np.linalg.norm(found.position - truth.position), found.angle_to(truth)

    def with_poses(self, poses):
        pairs = zip(self.samples, poses, strict=True)
        return [replace(sample, base_from_tool=pose) for sample, pose in pairs]

    @property
    def poses(self):
        return [sample.base_from_tool for sample in self.samples]


def motion(shift, turn):
    return Pose(Rotation.from_rotvec(turn).as_matrix(), np.array(shift, dtype=float))


def jolt(rng, metres, degrees):
    """A motion of exactly this size, in a random direction."""
    shift, turn = (way / np.linalg.norm(way) for way in rng.normal(size=(2, 3)))
    return motion(metres * shift, np.radians(degrees) * turn)


def tool_pose(mount, camera_from_board):
    camera, board = TRUTH[mount]
    parent_from_holder = camera @ camera_from_board @ board.inverse()
    return parent_from_holder.inverse() if mount == "wrist" else parent_from_holder


def scene(
    mount="wrist",
    count=15,
    seed=0,
    *,
    board=CHARUCO,
    camera=CAMERA,
    noise_px=0.2,
    arm_noise=(0.0002, 0.02),
    tilt_deg=(30, 30, 45),
):
    """Views from 0.45 to 0.7 m. `arm_noise` is metres and degrees, one deviation on each axis."""
    rng = np.random.default_rng(seed)
    samples, placements = [], []
    for index in range(count):
        position = rng.uniform((-0.07, -0.03, 0.45), (0.07, 0.03, 0.7))
        placed = motion(position, np.radians(tilt_deg) * rng.uniform(-1, 1, 3)) @ FACING
        pixels = camera.project(placed.apply(board.points))
        pixels += rng.normal(0, noise_px, pixels.shape)
        slip = motion(rng.normal(0, arm_noise[0], 3), rng.normal(0, np.radians(arm_noise[1]), 3))
        corners = Corners(np.arange(len(pixels)), pixels)
        samples.append(Sample(f"{index:03d}.png", tool_pose(mount, placed) @ slip, corners))
        placements.append(placed)
    return Scene(samples, placements, TRUTH[mount][0])


def corrupted(samples, seed):
    """The samples with a fifth of them wrong, in turn in each of four ways, and those names."""
    rng = np.random.default_rng([seed, 1])
    samples = list(samples)
    chosen = rng.choice(len(samples), len(samples) // 5, replace=False)
    for way, index in enumerate(chosen, start=seed):
        sample = samples[index]
        pose, corners = sample.base_from_tool, sample.corners
        if way % 4 == 0:
            pose = pose @ jolt(rng, 0.01, 1)
        elif way % 4 == 1:
            pose = pose @ jolt(rng, 0.1, 20)
        elif way % 4 == 2:
            pose = samples[index - 1].base_from_tool @ jolt(rng, 0.002, 0.2)
        else:
            corners = replace(corners, pixels=corners.pixels + rng.choice([-8, 8], 2))
        samples[index] = replace(sample, base_from_tool=pose, corners=corners)
    return samples, {samples[index].name for index in chosen}


def render(board, camera_from_board, seed=0, noise=2.0):
    """A grey image of the board's face by `CAMERA`, with noise in grey levels."""
    face = board_image(board, 60)
    rows, columns = face.pixels.shape
    metres = face.width / columns
    board_from_texel = np.array(
        [[metres, 0, -metres * (columns - 1) / 2], [0, -metres, metres * (rows - 1) / 2], [0, 0, 1]]
    )
    fine = CAMERA.resized(3 * CAMERA.width, 3 * CAMERA.height)
    warp = fine.matrix @ camera_from_board.as_matrix()[:3, [0, 1, 3]] @ board_from_texel
    image = cv2.warpPerspective(face.pixels, warp, (fine.width, fine.height), borderValue=120)
    image = cv2.resize(image, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_AREA)
    image = 30 + 0.75 * cv2.GaussianBlur(image.astype(float), (0, 0), 0.6)
    return np.random.default_rng(seed).normal(image, noise).clip(0, 255).astype(np.uint8)


def streams(mount, offset, seed=0, axes=(1, 1, 1)):
    """20 s of poses: the arm's at 50 Hz, and the camera's at 30 Hz on a clock `offset` behind."""
    rng = np.random.default_rng(seed)
    rates, phases = rng.uniform(0.4, 1.6, 6), rng.uniform(0, 6, 6)

    def placed(time):
        wave = np.sin(rates * time + phases)
        return motion((0, 0, 0.6) + 0.1 * wave[:3], 0.4 * wave[3:] * axes) @ FACING

    arm_times, camera_times = np.arange(0, 20, 1 / 50), np.arange(1.01, 21, 1 / 30)
    arm = [tool_pose(mount, placed(time)).as_matrix() for time in arm_times]
    seen = [
        placed(t) @ motion(rng.normal(0, 5e-4, 3), rng.normal(0, 2e-3, 3)) for t in camera_times
    ]
    camera = [pose.inverse().as_matrix() for pose in seen]
    epoch = 1.7e9
    return Stream(epoch + arm_times, np.array(arm)), Stream(
        epoch + camera_times - offset, np.array(camera)
    )
