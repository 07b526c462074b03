"""Simple motions for the arm drivers' tests."""

import numpy as np

from grasp_core.trajectory import Trajectory

TURN = np.array([0.8, 0, 0, 0, 0, 0])


def turn(start, step, duration=10.0):
    path = np.array([start, start + step])
    return Trajectory(np.array([0, duration]), path, np.zeros_like(path))


def after_setting_off(connection, mock, act):
    """Calls `act` once, from the driver's own waiting loop, when the arm is under way."""
    start, pending = mock("plant.world.joints"), [act]

    def watch():
        if pending and np.abs(mock("plant.world.joints") - start).max() > 0.002:
            pending.pop()()

    connection.watchers.append(watch)


def assert_stopped_short(mock, start):
    mock.elapse(0.15)
    stopped = mock("plant.world.joints")
    mock.elapse(0.15)
    assert np.allclose(mock("plant.world.joints"), stopped, atol=1e-4)
    assert 0 < stopped[0] - start[0] < TURN[0] / 2
