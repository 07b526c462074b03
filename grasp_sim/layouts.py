"""How a scene's objects come to lie on the table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from grasp_core.cell import Cell
from grasp_core.errors import InputError
from grasp_core.pose import Array, Pose
from grasp_sim.bodies import Body
from grasp_sim.physics import TIME_STEP_S, WALL_GAP_M
from grasp_sim.stacking import plan_stack

DROP_HEIGHT_M = 0.2
DROP_SQUARE_M = 0.15
PACKED_GAP_M = 0.003
SCATTER_GAP_M = 0.02
STACK_M = (0.4, 0.5)

_FALL_S = 0.3
_MAX_SETTLING_S = 8.0
_MAX_ROUNDS = 25
_MAX_PLACES = 600
_MAX_RESTARTS = 6
_HEADROOM_M = 0.05


@dataclass(frozen=True)
class Stage:
    cell: Cell
    model: mujoco.MjModel
    data: mujoco.MjData
    bodies: Sequence[Body]
    rng: np.random.Generator

    @property
    def middle(self) -> Array:
        """The middle of the workspace, on the table."""
        return np.array([*self.cell.workspace.center[:2], self.cell.workspace.min[2]])

    def run(self, duration: float) -> None:
        mujoco.mj_step(self.model, self.data, round(duration / TIME_STEP_S))

    def settle(self) -> None:
        deadline, calm = self.data.time + _MAX_SETTLING_S, 0
        while calm < 3 and self.data.time < deadline:
            self.run(0.1)
            calm = 0 if any(body.moving() for body in self.bodies) else calm + 1

    def random_rotation(self) -> Array:
        return Rotation.from_quat(self.rng.normal(size=4)).as_matrix()

    def random_turn(self) -> Array:
        return Rotation.from_euler("z", self.rng.uniform(0, 2 * np.pi)).as_matrix()


def lay_out(stage: Stage) -> None:
    """Leaves every object at rest in the workspace. One that rolls out is put in again."""
    outside = list(stage.bodies)
    for _ in range(_MAX_ROUNDS):
        _LAYOUTS[stage.cell.layout](stage, outside)
        stage.settle()
        outside = [body for body in stage.bodies if not stage.cell.workspace.contains(body.center)]
        if not outside:
            return
        for body in outside:
            body.put_away()
    raise _too_many(stage.cell)


def _pile(stage: Stage, bodies: Sequence[Body]) -> None:
    # Walls around objects that are already down would cut through them.
    walled = len(bodies) == len(stage.bodies)
    if walled:
        stage.data.mocap_pos[0] = stage.middle
    for body in bodies:
        _drop(stage, body)
        stage.run(_FALL_S)
    if walled:
        stage.settle()
        stage.data.mocap_pos[0] = stage.model.body("walls").pos
        for body in bodies:
            body.wake()


def _drop(stage: Stage, body: Body) -> None:
    rotation = stage.random_rotation()
    body.place(Pose(rotation, body.shelf))
    low, high = body.bounds() - body.shelf
    room = np.clip((WALL_GAP_M - (high - low)[:2]) / 2, 0, DROP_SQUARE_M / 2)
    position = stage.middle + np.append(stage.rng.uniform(-room, room), DROP_HEIGHT_M)
    position -= (low + high) / 2
    body.place(Pose(rotation, position))
    while crowded(stage, body, 0.002):  # the pile has grown up to the drop height
        position[2] += 0.02
        body.place(Pose(rotation, position))


def _packed(stage: Stage, bodies: Sequence[Body]) -> None:
    for body in bodies:
        body.place(Pose(np.eye(3), body.shelf))
        height = body.shelf[2] - body.bounds()[0, 2]
        spreads = np.linspace(0.05, 1.5, _MAX_PLACES)
        _stand(stage, body, np.eye(3), height, PACKED_GAP_M, spreads)


def _scatter(stage: Stage, bodies: Sequence[Body]) -> None:
    # Each object first tumbles on the floor, alone, to find a pose that it rests in.
    floor = stage.cell.table.min[2]
    for body in bodies:
        body.place(Pose(stage.random_rotation(), np.array([*body.shelf[:2], floor + 0.15])))
    stage.settle()
    rests, spreads = {body: body.pose for body in bodies}, np.ones(_MAX_PLACES)
    largest_first = sorted(bodies, key=lambda body: -np.ptp(body.bounds(), axis=0)[:2].prod())
    # The first few may leave no room for a long one. Then all begin again.
    for order in (bodies, *[largest_first] * _MAX_RESTARTS):
        with suppress(InputError):
            for body in order:
                rest = rests[body]
                _stand(stage, body, rest.rotation, rest.position[2] - floor, SCATTER_GAP_M, spreads)
            return
        for body in bodies:
            body.put_away()
    raise _too_many(stage.cell)


def _stacked(stage: Stage, bodies: Sequence[Body]) -> None:
    """One that fell off may have brought the layers down, so all begin again."""
    space = stage.cell.workspace.size
    room = np.append(
        np.array(STACK_M)[np.argsort(space[:2], kind="stable")], space[2] - _HEADROOM_M
    )
    if (room > space + 1e-9).any():
        raise InputError(f"A stack needs a workspace of {STACK_M[0]} x {STACK_M[1]} m or more.")
    for body in stage.bodies:
        body.put_away()
    sizes = [np.ptp(body.bounds(), axis=0) for body in stage.bodies]
    if not (plan := plan_stack(sizes, room, stage.rng)):
        raise _too_many(stage.cell)
    for index, place in plan.items():
        body, outline = stage.bodies[index], place.outline
        middle = outline.x, outline.y, (place.floor + place.top) / 2 + 0.001 * place.layer
        laid = Pose.from_rpy(stage.middle + middle, (0, 0, outline.angle))
        body.place(laid @ Pose.from_rpy(body.shelf - body.bounds().mean(axis=0)))


def _stand(
    stage: Stage, body: Body, rotation: Array, height: float, gap: float, spreads: Array
) -> None:
    """Puts a body at the first free place, trying each share `spreads` of the workspace in turn."""
    workspace = stage.cell.workspace
    for spread in spreads:
        offset = stage.rng.uniform(-0.5, 0.5, 2) * workspace.size[:2] * min(spread, 1)
        position = stage.middle + np.append(offset, height + 0.0005)
        body.place(Pose(stage.random_turn() @ rotation, position))
        low, high = body.bounds()[:, :2]
        inside = (low > workspace.min[:2]).all() and (high < workspace.max[:2]).all()
        if inside and not crowded(stage, body, gap):
            return
    raise _too_many(stage.cell)


def crowded(stage: Stage, body: Body, gap: float) -> bool:
    return any(body.within(gap, other) for other in stage.bodies if other is not body)


def _too_many(cell: Cell) -> InputError:
    return InputError(f"The table does not hold {cell.n} objects ({cell.layout}). Lower n.")


_LAYOUTS: dict[str, Callable[[Stage, Sequence[Body]], None]] = {
    "pile": _pile,
    "packed": _packed,
    "scatter": _scatter,
    "stacked": _stacked,
}
