"""The person at a cell: asked on a topic, and answering through services."""

from collections.abc import Callable
from math import inf

from std_msgs.msg import String
from std_srvs.srv import Trigger

from grasp_core.errors import InputError
from grasp_core.protocols import Verdict
from grasp_execution.connection import Connection
from grasp_ros import names


class Operator:
    """Also a real cell's Referee, which takes the gripper's word until it is corrected."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._asking = False
        self._prompt = connection.node.create_publisher(String, names.PROMPT, names.LATCHED)
        self.offer(names.PROCEED, self._proceed)
        self.offer(names.STOP, self._stop)

    def offer(self, service: str, act: Callable[[], str]) -> None:
        def respond(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                return Trigger.Response(success=True, message=act())
            except InputError as error:
                return Trigger.Response(success=False, message=str(error))

        self._connection.node.create_service(Trigger, service, respond)

    def ask(self, request: str, watched: bool = False) -> None:
        """Returns when the operator says to go on. An answer given earlier does not count.

        Between scenes, people work in the cell. In mid-trial, `watched` lets a fault end the run.
        """
        node = self._connection.node
        node.receive(0)
        self._asking = True
        self._prompt.publish(String(data=request))
        node.get_logger().info(f"{request} Then call {node.resolve_service_name(names.PROCEED)}.")
        if watched:
            self._connection.wait(lambda: not self._asking, inf, str)
        else:
            self._connection.wait_unwatched(lambda: not self._asking, inf, "")
        self._prompt.publish(String())

    def next_scene(self) -> None:
        self.ask(f"Lay out {self._connection.node.cell.n} objects, empty the bin, and stand clear.")

    def verdict(self, released: bool) -> Verdict:
        return Verdict(released, ("object",) * released)

    def _proceed(self) -> str:
        if not self._asking:
            raise InputError("The executor is not waiting for a go-ahead.")
        self._asking = False
        return "Going on."

    def _stop(self) -> str:
        self._connection.stop_reason = "Stopped by the operator."
        return "Stopping."
