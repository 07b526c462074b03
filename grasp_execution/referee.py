"""The referee behind its two services."""

import json

from std_srvs.srv import Trigger

from grasp_core.errors import FaultError
from grasp_core.protocols import Verdict
from grasp_execution.connection import START_UP_S, Connection
from grasp_ros import names

_VERDICT_S = 4.0


class ServiceReferee:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._clients = {
            name: connection.node.create_client(Trigger, name)
            for name in (names.NEXT_SCENE, names.VERDICT)
        }
        for name, client in self._clients.items():
            connection.wait_unwatched(
                client.service_is_ready, START_UP_S, f"Nothing offers {name}."
            )

    def next_scene(self) -> None:
        self._call(names.NEXT_SCENE, START_UP_S)

    def verdict(self, released: bool) -> Verdict:
        fields = json.loads(self._call(names.VERDICT, _VERDICT_S))
        return Verdict(**fields | {key: tuple(fields[key]) for key in ("delivered", "lost")})

    def _call(self, name: str, timeout: float) -> str:
        answer = self._clients[name].call_async(Trigger.Request())
        self._connection.wait_unwatched(answer.done, timeout, f"{name} does not answer.")
        if not answer.result().success:
            raise FaultError(answer.result().message)
        return answer.result().message
