"""The simulator node. Motion runs as fast as it can; at rest, its clock follows the wall's."""

import json
import time
from dataclasses import asdict

from std_srvs.srv import Trigger

from grasp_ros import names
from grasp_ros.node import CellNode, run_node
from grasp_sim.publishers import Publishers
from grasp_sim.screens import open_screens
from grasp_sim.servers import Servers
from grasp_sim.spectator import Spectator
from grasp_sim.world import SETTLE_S, TICK_S, World

_REST_TICK_S = 0.01
_MAX_REST_TICK_S = 0.05  # the simulator's own delays, such as rendering, are not the cell's time
_HURRIED_REPORT_S = 0.2
_TF_PERIOD_S = 0.05
_FRAME_PERIOD_S = 0.4


class SimulatorNode(CellNode):
    """With the parameter `board`, the cell holds the calibration board and no objects."""

    def __init__(self) -> None:
        super().__init__("simulator")
        self._with_board = self.declare_parameter("board", False).value
        self._scenes_begun = 0
        self._epoch = 0.0  # when the present scene began
        self._world = self._make_world()
        self._publish = Publishers(self)
        self._servers = Servers(self, lambda: self._world)
        self.create_service(Trigger, names.NEXT_SCENE, self._on_next_scene)
        self.create_service(Trigger, names.VERDICT, self._on_verdict)
        self._tf_due = self._frame_due = 0.0
        self._spectator = Spectator(open_screens(self.cell))

    def run(self) -> None:
        try:
            self._simulate()
        finally:
            self._spectator.close()
            self._world.close()

    def _simulate(self) -> None:
        ticked = time.monotonic()
        while not self.interrupted:
            moving = self._servers.busy
            pause = _REST_TICK_S if not moving else TICK_S if self.cell.real_time else 0
            self._receive_until(ticked + pause, moving)
            elapsed, ticked = time.monotonic() - ticked, time.monotonic()
            if moving:
                self._move(TICK_S if self.cell.real_time else _HURRIED_REPORT_S)
            else:
                self._world.wait(min(elapsed, _MAX_REST_TICK_S))
                self._spectator.follow(self._world, self._time)
            self._report()

    @property
    def _time(self) -> float:
        return self._epoch + self._world.time

    def _receive_until(self, deadline: float, moving: bool) -> None:
        self.receive(0)
        while (left := deadline - time.monotonic()) > 0 and self._servers.busy == moving:
            self.receive(left)

    def _move(self, duration: float) -> None:
        end = self._time + duration - 1e-6
        while self._servers.busy and self._time < end:
            self._servers.advance()
            self._spectator.follow(self._world, self._time)
        # A camera that nobody watches has nothing to show until the arm has settled.
        if not (self.cell.real_time and self._servers.busy):
            world = self._world
            self._frame_due = self._time + (SETTLE_S if world.holding else world.next_frame_in)

    def _report(self) -> None:
        now = self._time
        self._publish.state(self._world, now)
        if now >= min(self._tf_due, self._frame_due):
            self._publish.transforms(self._world, now)
            self._tf_due = now + _TF_PERIOD_S
        if now >= self._frame_due:
            self._publish.images(self._world, now)
            self._frame_due = now + _FRAME_PERIOD_S

    def _make_world(self) -> World:
        world = World(
            self.cell, self._scenes_begun, [] if self._with_board else None, self._with_board
        )
        world.prepare_camera()
        return world

    def _on_next_scene(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._servers.busy:
            return Trigger.Response(success=False, message="The arm is still moving.")
        if self._scenes_begun:  # the first has been there since the start
            self._epoch = self._time
            self._world.close()
            self._world = self._make_world()
        self._scenes_begun += 1
        return Trigger.Response(success=True)

    def _on_verdict(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        verdict = self._world.verdict()
        return Trigger.Response(success=True, message=json.dumps(asdict(verdict)))


def main() -> None:
    run_node(SimulatorNode)


if __name__ == "__main__":
    main()
