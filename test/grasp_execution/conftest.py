from contextlib import ExitStack

import pytest


@pytest.fixture(scope="session")
def mock_process():
    from mocks.cell import MockCell

    mock = MockCell()
    yield mock
    mock.close()


@pytest.fixture
def mock(mock_process):
    """The mock devices. None is up until a cell file is loaded, or after the test."""
    yield mock_process
    mock_process("unload")


@pytest.fixture
def connect(mock):
    """Gives a Connection in this process, as the executor has, for a cell file."""
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from grasp_execution.connection import Connection
    from grasp_ros.node import CellNode

    with ExitStack() as stack:

        def connect(path):
            arguments = ["--ros-args", "--disable-external-lib-logs", "-p", f"cell:={path}"]
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(rclpy.try_shutdown)
            node = CellNode("executor")
            stack.callback(node.destroy_node)
            connection = Connection(node)
            stack.push(connection.cleanup)
            return connection

        yield connect
