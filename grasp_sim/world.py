"""One simulated scene, with its arm, gripper and camera."""

from collections.abc import Callable, Iterator, Sequence

import mujoco
import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import ArmBlockedError
from grasp_core.pose import Array
from grasp_core.protocols import Verdict
from grasp_core.trajectory import Trajectory
from grasp_execution.model import Part, joint_addresses
from grasp_execution.planners.ik import InverseKinematics
from grasp_sim import d435
from grasp_sim.board import add_board
from grasp_sim.bodies import Body
from grasp_sim.fingers import Fingers, add_finger_drive
from grasp_sim.items import Item
from grasp_sim.layouts import Stage, lay_out
from grasp_sim.objects import draw_items
from grasp_sim.physics import SERVO_LEAD_S, TIME_STEP_S, build_model
from grasp_sim.referee import Judge
from grasp_sim.reflections import mirror_room
from grasp_sim.rendering import Renderer, add_camera
from grasp_sim.suction import Suction, add_suction_drive

TICK_S = 0.02
SETTLE_S = 0.1  # from the end of the arm's motion to the next frame
FRAME_S = 1 / 30
PROTECTIVE_STOP_N = 150.0  # at the flange; a UR's default force limit

_STEPS_PER_TICK = round(TICK_S / TIME_STEP_S)
_PATH_TOLERANCE_RAD = 0.02
_STALL_TICKS = 3
_GRIP_TIMEOUT_S = 3.0
_JUDGING_S = 0.6


class World:
    """Motions are generators that yield every tick, so that the caller sets the pace and can
    stop them by closing them."""

    def __init__(
        self,
        cell: Cell,
        scene: int,
        items: Sequence[Item] | None = None,
        with_board: bool = False,
        arrange: Callable[[Stage], None] = lay_out,
    ) -> None:
        """`items` replace the objects that the seed draws, and `arrange` the cell's layout. The
        board is the calibration's."""
        self.cell = cell
        items = draw_items(cell, scene) if items is None else items
        rng = np.random.default_rng([cell.seed, scene, 1])
        self._noise = np.random.default_rng([cell.seed, scene, 2])

        pad_friction = rng.uniform(*cell.simulation.pad_friction)
        spec = build_model(cell, items, pad_friction)
        (add_suction_drive if cell.gripper_model.cup else add_finger_drive)(
            spec, cell.gripper_model
        )
        add_camera(spec)
        if with_board:
            add_board(spec, cell)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self._arm = joint_addresses(self.model, cell.arm_model.joint_names)
        self._hand = (Suction if cell.gripper_model.cup else Fingers)(
            cell.gripper_model, self.model, self.data
        )
        self._renderer: Renderer | None = None

        start = InverseKinematics(cell).nearest(cell.views[0].pose, np.array(cell.arm_model.home))
        self.data.qpos[self._arm] = self.data.ctrl[:-1] = start
        self.bodies = [Body(self.model, self.data, i, item) for i, item in enumerate(items)]
        arrange(Stage(cell, self.model, self.data, self.bodies, rng))
        self.data.time = self._moved_at = 0.0
        self.judge = Judge(cell, self.bodies)

    @property
    def time(self) -> float:
        return self.data.time

    @property
    def joints(self) -> Array:
        return self.data.qpos[self._arm]

    @property
    def joint_speeds(self) -> Array:
        return self.data.qvel[self._arm]

    @property
    def finger_position(self) -> float:
        return self._hand.position

    @property
    def finger_speed(self) -> float:
        return self._hand.speed

    @property
    def holding(self) -> bool:
        """What the gripper's own feedback says: fingers stalled apart, or a vacuum."""
        return self._hand.holding

    @property
    def next_frame_in(self) -> float:
        """How long it is until the camera has a new, sharp frame."""
        return max(FRAME_S, self._moved_at + SETTLE_S - self.time)

    def place_arm(self, joints: Array, finger_position: float) -> None:
        """Puts arm and fingers there at once. That is for collecting labels; no trial does it."""
        fingers = joint_addresses(self.model, self.cell.gripper_model.joint_names)
        self.data.qpos[self._arm] = self.data.ctrl[:-1] = joints
        self.data.qpos[fingers] = self.data.ctrl[-1] = finger_position
        self.data.qvel[self._arm + fingers] = 0

    def weaken_grip(self, share: float) -> None:
        """To that share of the file's force. That too is for collecting labels."""
        self._hand.strength = share

    def wait(self, duration: float) -> None:
        self._hand.update()
        mujoco.mj_step(self.model, self.data, max(1, round(duration / TIME_STEP_S)))

    def follow(self, trajectory: Trajectory) -> Iterator[None]:
        """Moves the arm. Raises ArmBlockedError where a real one would make a protective stop."""
        ticks = int(trajectory.duration / TICK_S) + 2
        times = np.minimum(np.arange(ticks * _STEPS_PER_TICK) * TIME_STEP_S, trajectory.duration)
        targets = trajectory.spline(times) + SERVO_LEAD_S * trajectory.spline(times, 1)
        model, data, servos = self.model, self.data, self.data.ctrl[:-1]
        try:
            for tick in targets.reshape(ticks, _STEPS_PER_TICK, -1):
                self._hand.update()
                for target in tick:
                    servos[:] = target
                    mujoco.mj_step(model, data)
                self._moved_at = self.time
                self._check_blocked()
                yield
        except BaseException:
            servos[:] = self.joints
            raise

    def grip(self, position: float) -> Iterator[None]:
        """Moves the fingers until they arrive or stop. Stalled, they go on pressing."""
        if opening := position < self.finger_position:
            self.judge.note_release(self.held())
        self._hand.command(position)
        deadline, still = self.time + _GRIP_TIMEOUT_S, 0
        while still < _STALL_TICKS and self.time < deadline and not self._hand.arrived:
            self.wait(TICK_S)
            still = still + 1 if self._hand.still else 0
            yield
        if not opening:
            self.judge.note_grip(self.held(), self.data.body("tool").xpos)

    def verdict(self) -> Verdict:
        """Once things have had time to fall, bounce and roll. That is not the cell's time."""
        now = self.time
        self.wait(_JUDGING_S)
        self.data.time = now
        return self.judge.verdict()

    def prepare_camera(self) -> Renderer:
        """The first picture takes far longer than the rest, so this renders one."""
        if self._renderer is None:
            self._renderer = Renderer(self.model)
            self._renderer.render(self.data)
        return self._renderer

    def capture(self) -> tuple[Array, Array]:
        """What the D435 gives now: RGB, and aligned depth in uint16 millimetres."""
        return self.measure(*self.prepare_camera().render(self.data))

    def measure(self, rgb: Array, depth: Array, geoms: Array) -> tuple[Array, Array]:
        """What the D435 makes of a rendering."""
        shiny, polished = self.metal(geoms)
        noise = self.cell.simulation.depth_noise
        depth_mm = d435.measure_depth(depth, shiny, polished, self._noise, noise)
        if polished.any():
            tints = self.model.geom_rgba[geoms[polished], :3]
            rgb = mirror_room(rgb, depth, polished, tints, self._noise)
        return d435.measure_color(rgb, self._noise), depth_mm

    def metal(self, geoms: Array) -> tuple[Array, Array]:
        """The pixels of a rendering that show shiny metal, and those that show polished."""
        is_shiny, is_polished = np.zeros((2, self.model.ngeom + 1), bool)
        for body in self.bodies:
            is_shiny[body.shiny_geoms] = True
            is_polished[body.seen_geoms] = body.item.skin and body.item.skin.polished
        return is_shiny[geoms], is_polished[geoms]

    def owners(self, geoms: Array) -> Array:
        """Which of the bodies, counted from 1, each pixel of a rendering shows."""
        owner_of_geom = np.zeros(self.model.ngeom + 1, np.uint8)
        for number, body in enumerate(self.bodies, start=1):
            owner_of_geom[body.seen_geoms] = number
        return owner_of_geom[geoms]

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()

    def held(self) -> list[Body]:
        """The bodies that a finger touches."""
        pairs = self.data.contact.geom
        at_fingers = pairs[(self.model.geom_contype[pairs] == Part.FINGER).any(axis=1)]
        return [body for body in self.bodies if np.isin(body.geoms, at_fingers).any()]

    def _check_blocked(self) -> None:
        force = np.linalg.norm(self.data.sensordata[:3])
        if force > PROTECTIVE_STOP_N:
            raise ArmBlockedError(f"Protective stop: the tool pushed with {force:.0f} N.")
        lag = self.data.ctrl[:-1] - self.joints - SERVO_LEAD_S * self.joint_speeds
        if np.abs(lag).max() > _PATH_TOLERANCE_RAD:
            raise ArmBlockedError("Protective stop: a joint cannot follow its trajectory.")
