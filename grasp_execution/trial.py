"""The clutter trial: look, pick, judge and log, until the table is empty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from grasp_core.cell import Cell
from grasp_core.errors import ArmBlockedError, FaultError, UnreachableError
from grasp_core.frame import Frame
from grasp_core.grasp import Grasp, lift
from grasp_core.height_map import MAX_HEIGHT_M, map_workspace
from grasp_core.picture import draw_grasps
from grasp_core.pose import Array
from grasp_core.protocols import Referee, Sight, Verdict
from grasp_execution import pick
from grasp_execution.log import Attempt, Recorder, SceneResult
from grasp_execution.motion import Motion
from grasp_execution.pick import Outcome, Pick
from grasp_execution.stillness import has_moved
from grasp_execution.stopwatch import Phase, Stopwatch

ATTEMPTS_PER_OBJECT = 1.5
MAX_FRUITLESS_LOOKS = 3
MAX_RESTLESS_LOOKS = 30

_AT_GRASP_M = 0.06
_SAME_PLACE_M = 0.03
_SAME_DIRECTION = np.cos(np.radians(25))


@dataclass(frozen=True)
class Trial:
    motion: Motion
    sight: Sight
    referee: Referee
    clock: Callable[[], float]  # the cell's time
    log: Recorder
    announce: Callable[[Pick], None] = lambda plan: None  # called before each pick moves

    def run(self, scene: int) -> None:
        self.referee.next_scene()
        self.motion.collisions.forget_pile()
        self.log.begin_scene(scene)
        start, ending = self.clock(), "stopped"
        try:
            ending = self._clear_table(scene)
        except ArmBlockedError as error:
            # The next simulated scene has a new arm. A real one waits for its operator.
            ending = f"blocked: {error}"
            if not self.motion.cell.simulated:
                raise
        finally:
            self.log.end_scene(SceneResult(scene, ending, self.clock() - start))

    def _clear_table(self, scene: int) -> str:
        """Returns why it ended."""
        cell, number, fruitless, restless = self.motion.cell, 0, 0, 0
        failed: list[Grasp] = []
        watch = Stopwatch(self.clock)
        self.motion.move_from_anywhere(cell.views[0].pose)
        while number < int(ATTEMPTS_PER_OBJECT * cell.n):
            frame, detection = self.sight.look()
            watch.done(Phase.LOOK)
            heights = map_workspace(frame, cell.workspace)
            if heights.seen_empty():
                return "table empty"
            if heights.ceiling[heights.region].max() > MAX_HEIGHT_M + 1e-6:
                raise FaultError(f"Something over {MAX_HEIGHT_M} m high is in the workspace.")
            self.motion.collisions.observe(heights)
            grasps = _untried_first(detection.grasps, failed)
            try:
                plan = pick.plan_first_reachable(grasps, heights, self.motion)
            except UnreachableError as error:
                if (fruitless := fruitless + 1) == MAX_FRUITLESS_LOOKS:
                    return f"no reachable grasp: {error if grasps else detection.reasons()}"
                self.motion.collisions.forget_pile()  # this look may have shown nothing
                self.motion.move_to(cell.views[fruitless % len(cell.views)].pose)
                continue
            finally:
                watch.done(Phase.PLAN)
            still = self._get_ready(plan, frame)
            watch.done(Phase.OPEN)
            if not still:
                if (restless := restless + 1) == MAX_RESTLESS_LOOKS:
                    return "the objects do not come to rest"
                continue
            number, fruitless, restless = number + 1, 0, 0
            released = self._attempt(scene, number, plan, frame, grasps, watch) == Outcome.RELEASED
            watch = Stopwatch(self.clock)
            if not released:
                failed.append(plan.grasp)
            if not (released and cell.mounting.sees_from_drop):
                self.motion.move_to(cell.views[0].pose)
        return "out of attempts"

    def _get_ready(self, plan: Pick, frame: Frame) -> bool:
        """Opens the fingers. False if by then the objects are not where `frame` showed them."""
        cell = self.motion.cell
        self.announce(plan)
        self.motion.gripper.open(plan.grasp.opening)
        if (slack := cell.stillness) is None:
            return True
        now, whole = self.sight.glance(), cell.workspace
        squares = (plan.grasp.pose.position, _AT_GRASP_M), (whole.center, whole.size[:2].max() / 2)
        return not any(has_moved(frame, now, at, around, slack) for at, around in squares)

    def _attempt(
        self,
        scene: int,
        number: int,
        plan: Pick,
        frame: Frame,
        grasps: list[Grasp],
        watch: Stopwatch,
    ) -> Outcome:
        """Picks, and logs the attempt even if a fault cuts it short."""
        cell, outcome, verdict = self.motion.cell, Outcome.FAULT, Verdict(success=False)
        picture = picture_of(plan, grasps, frame, cell)
        try:
            outcome = pick.execute(plan, self.motion, watch.done)
            verdict = self.referee.verdict(outcome == Outcome.RELEASED)
        finally:
            watch.done(Phase.OTHER)
            kept = None if verdict.success else frame
            attempt = Attempt(scene, number, plan.grasp, outcome, verdict, watch.durations, kept)
            self.log.add_attempt(attempt, picture)
        return outcome


def picture_of(plan: Pick, grasps: Sequence[Grasp], frame: Frame, cell: Cell) -> Array:
    """The frame with the chosen grasp and the best of the others, all given in the base frame."""
    assert frame.base_from_camera is not None
    others = [g for g in grasps if (g.pose.position != plan.grasp.pose.position).any()]
    shown = [lift(grasp, frame.base_from_camera.inverse()) for grasp in (plan.grasp, *others)]
    return draw_grasps(frame, shown, cell.gripper_model.face)


def _untried_first(grasps: Sequence[Grasp], failed: Sequence[Grasp]) -> list[Grasp]:
    def repeats(grasp: Grasp) -> int:
        return sum(
            1
            for other in failed
            if np.linalg.norm(grasp.pose.position - other.pose.position) < _SAME_PLACE_M
            and abs(grasp.pose.rotation[:, 0] @ other.pose.rotation[:, 0]) > _SAME_DIRECTION
        )

    return sorted(grasps, key=repeats)
