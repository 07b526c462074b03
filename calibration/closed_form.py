"""A first estimate that needs no guess and survives wrong views.

The camera is fixed to its *parent* and the board to its *holder*: one of them is the tool and the
other the base. With either mounting, every view then satisfies

    parent_from_camera @ camera_from_board = parent_from_holder @ holder_from_board

Poses are stacks of (4, 4) matrices here.
"""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from grasp_core.errors import UnknownNameError
from grasp_core.pose import Array

Mount = Literal["wrist", "fixed"]

# With a third of the views wrong, some 40 of these triples are clean.
_TRIPLES = 150
_TRUSTED_SHARE = 0.65
# Keeps the board's scale at 1 where the motion says nothing about it.
_SCALE_PRIOR_M = 0.01
# An error in the board's rotation counts as it shows this far from the board's centre.
_LEVER_M = 0.1
_NO_SYMMETRY = np.eye(4)[None]


@dataclass(frozen=True, eq=False)
class Start:
    parent_from_camera: Array
    holder_from_board: Array
    scale: float  # the board's true size over its stated one
    symmetry: Array  # (n,) which of the board's symmetries each view needs
    misfit: float  # that most views stay under, as a share of the distance to the board


def parse_mount(name: str) -> Mount:
    mounts: dict[str, Mount] = {"wrist": "wrist", "fixed": "fixed"}
    if (key := name.strip().lower()) not in mounts:
        raise UnknownNameError("mount", name, mounts)
    return mounts[key]


def parent_from_holder(base_from_tool: Array, mount: Mount) -> Array:
    return np.linalg.inv(base_from_tool) if mount == "wrist" else base_from_tool


def robust_start(arm: Array, seen: Array, symmetries: Array = _NO_SYMMETRY) -> Start:
    """From `parent_from_holder` and `camera_from_board`, each (n, 4, 4), by the best triple."""
    options = seen[:, None] @ symmetries
    triples = np.random.default_rng(0).random((_TRIPLES, len(arm))).argsort(axis=1)[:, :3]
    # The first view of a triple defines which way up the board is.
    ways = np.array([(0, *rest) for rest in product(range(len(symmetries)), repeat=2)])
    sums = _rotation_sums(arm[triples][:, None], options[triples[:, None], ways])
    best_way = np.linalg.svd(sums, compute_uv=False)[..., 0].argmax(axis=1)
    fits = _fit(arm[triples], options[triples, ways[best_way]])
    scores = np.quantile(_misfits(arm, options, *fits).min(axis=-1), _TRUSTED_SHARE, axis=-1)
    camera, board, scale = (part[scores.argmin()] for part in fits)

    misfits = _misfits(arm, options, camera, board, scale)
    for _ in range(2):
        trusted = misfits.min(axis=1) <= 2 * np.quantile(misfits.min(axis=1), _TRUSTED_SHARE)
        camera, board, scale = _fit(arm[trusted], options[trusted, misfits[trusted].argmin(axis=1)])
        misfits = _misfits(arm, options, camera, board, scale)
    misfit = float(np.quantile(misfits.min(axis=1), _TRUSTED_SHARE))
    return Start(camera, board, float(scale), misfits.argmin(axis=1), misfit)


def _rotation_sums(arm: Array, seen: Array) -> Array:
    """Sums (..., 9, 9) of Kronecker products, which map the board's rotation to the camera's."""
    sums = np.einsum("...nij,...nkl->...ikjl", arm[..., :3, :3], seen[..., :3, :3])
    return sums.reshape(*sums.shape[:-4], 9, 9)


def _fit(arm: Array, seen: Array) -> tuple[Array, Array, Array]:
    """Least squares over the views (..., n, 4, 4): first both rotations, then the rest."""
    left, _, right = np.linalg.svd(_rotation_sums(arm, seen))
    camera, board = _as_transform(left[..., 0]), _as_transform(right[..., 0, :])
    reach = camera[..., None, :3, :3] @ seen[..., :3, 3:]
    identity = np.broadcast_to(np.eye(3), arm[..., :3, :3].shape)
    design = np.concatenate([identity, -arm[..., :3, :3], reach], axis=-1)
    normal = (design.swapaxes(-1, -2) @ design).sum(axis=-3)
    normal += np.diag([1e-9] * 6 + [_SCALE_PRIOR_M**2])
    target = (design.swapaxes(-1, -2) @ (arm[..., :3, 3:] - reach)).sum(axis=-3)
    solution = np.linalg.solve(normal, target)[..., 0]
    camera[..., :3, 3], board[..., :3, 3] = solution[..., :3], solution[..., 3:6]
    return camera, board, 1 + solution[..., 6]


def _as_transform(vector: Array) -> Array:
    """The rotation nearest to a singular vector (..., 9), whose sign is arbitrary."""
    left, _, right = np.linalg.svd(vector.reshape(*vector.shape[:-1], 3, 3))
    nearest = left @ right
    transform = np.tile(np.eye(4), (*vector.shape[:-1], 1, 1))
    transform[..., :3, :3] = nearest * np.linalg.det(nearest)[..., None, None]
    return transform


def _misfits(arm: Array, options: Array, camera: Array, board: Array, scale: Array) -> Array:
    """(..., n, k): how far each view, each way up, is from where the estimates put the board."""
    expected = np.linalg.inv(camera)[..., None, :, :] @ arm @ board[..., None, :, :]
    position = options[:, 0, :3, 3]
    scaled = expected[..., :3, 3] / np.maximum(scale, 1e-6)[..., None, None]
    shift = np.linalg.norm(scaled - position, axis=-1)
    trace = np.einsum("...nij,nkij->...nk", expected[..., :3, :3], options[..., :3, :3])
    turn = np.arccos(np.clip((trace - 1) / 2, -1, 1))
    distance = np.median(np.linalg.norm(position, axis=-1))
    return np.hypot(shift[..., None], _LEVER_M * turn) / max(distance, _LEVER_M)
