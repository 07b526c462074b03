"""Whole trials on mock real cells, through the real nodes and client libraries."""

import numpy as np
import pytest
from mocks.cell_files import PATIENCE_S, write_cell
from mocks.rig import Rig

from grasp_ros import names


@pytest.mark.parametrize(("arm", "gripper"), [("ur_rtde", "urcap"), ("motoros2", "modbus")])
def test_a_trial_clears_the_table(mock, tmp_path, arm, gripper):
    with Rig(mock, write_cell(tmp_path, arm, gripper, n=2)) as rig:
        rig.begin()
        assert "Lay out 2 objects" in rig.await_prompt()
        assert mock("plant.commands") == []
        rig.send(names.PROCEED)
        assert "last scene is over" in rig.proceed()
        assert rig.finish() == 0, rig.output

    assert len(mock("plant.world.judge.verdict").delivered) == 2
    assert (rig.summary["status"], rig.summary["delivered"]) == ("finished", 2)
    assert not rig.summary["simulated"]
    assert [scene["ending"] for scene in rig.table("scenes")] == ["table empty"]
    assert mock("plant.commands").count("take control") == 1


@pytest.fixture(scope="module")
def rig(mock_process, tmp_path_factory):
    path = write_cell(tmp_path_factory.mktemp("cell"), "ur_rtde", "urcap")
    with Rig(mock_process, path) as rig:
        yield rig
    mock_process("unload")


def test_a_dry_run_shows_a_pick_and_commands_nothing(rig):
    rig.begin(dry_run=True)
    prompt = rig.proceed()
    assert rig.finish() == 0, rig.output

    assert "The next pick is at" in prompt
    assert (rig.log / "dry_run.jpg").exists()
    assert rig.mock("plant.commands") == []
    assert rig.mock("gripper.activations") == 0


def test_the_operator_confirms_each_pick_and_corrects_its_verdict(rig):
    rig.begin(confirm=True)
    rig.await_prompt()
    assert not rig.call(names.MARK_SUCCESS).success
    rig.send(names.PROCEED)

    assert "The next pick is at" in rig.await_prompt()
    tool, commands = rig.mock("plant.tool"), rig.mock("plant.commands")
    # Longer than the arm's watchdog waits, which must be fed meanwhile.
    rig.mock.elapse(PATIENCE_S + 0.3)
    assert rig.mock("plant.commands") == commands
    assert np.allclose(rig.mock("plant.tool"), tool, atol=1e-4)
    rig.send(names.PROCEED)

    assert "last scene is over" in rig.await_prompt()
    counts = [rig.summary["successes"]]
    for service in (names.MARK_FAILURE, names.MARK_FAILURE, names.MARK_SUCCESS, names.MARK_FAILURE):
        assert rig.call(service).success
        counts.append(rig.summary["successes"])
    rig.send(names.PROCEED)
    assert rig.finish() == 0, rig.output

    assert counts == [1, 0, 0, 1, 0]
    assert (rig.summary["success_rate"], rig.summary["status"]) == (0, "finished")
    assert [attempt["success"] for attempt in rig.table("attempts")] == ["1"]
    assert len(rig.table("corrections")) == 4
