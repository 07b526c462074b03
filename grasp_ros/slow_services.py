"""Trigger services whose work takes long, and needs the node's own messages to keep coming."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

from grasp_core.errors import GraspError

Work = Callable[[], str]


class SlowServices:
    """A second node takes each call and waits, while the owner's loop does the work in `serve`.

    The work returns the answer's message, or raises GraspError. A call during another is refused.
    """

    def __init__(self, owner: Node, services: Mapping[str, Work]) -> None:
        namespace = owner.get_namespace()
        node = Node(
            f"{owner.get_name()}_services",
            namespace=namespace,
            use_global_arguments=False,
            start_parameter_services=False,
        )
        self._calls: SimpleQueue[tuple[Work, Future[Trigger.Response]]] = SimpleQueue()
        self._busy, self._wake = Lock(), owner.create_guard_condition(lambda: None).trigger
        for name, work in services.items():
            callback = partial(self._on_call, work)
            node.create_service(Trigger, name, callback, callback_group=ReentrantCallbackGroup())
        self._executor = MultiThreadedExecutor(num_threads=2)
        self._executor.add_node(node)
        self._open = True
        self._thread = Thread(target=self._spin)
        self._thread.start()

    def serve(self) -> None:
        if self._calls.empty():
            return
        work, answer = self._calls.get()
        response = Trigger.Response(success=False, message="The node failed; see its output.")
        try:
            response = Trigger.Response(success=True, message=work())
        except GraspError as error:
            response.message = str(error)
        finally:
            answer.set_result(response)

    def close(self) -> None:
        self._open = False
        self._thread.join()
        while not self._busy.acquire(timeout=0.05):
            if not self._calls.empty():
                self._calls.get()[1].set_result(Trigger.Response(message="The node is ending."))
        self._executor.shutdown()

    def _spin(self) -> None:
        while self._open:
            self._executor.spin_once(0.1)

    def _on_call(self, work: Work, _: Trigger.Request, __: Trigger.Response) -> Trigger.Response:
        if not self._busy.acquire(blocking=False):
            return Trigger.Response(success=False, message="Another call is still running.")
        try:
            answer: Future[Trigger.Response] = Future()
            self._calls.put((work, answer))
            self._wake()
            return answer.result()
        finally:
            self._busy.release()
