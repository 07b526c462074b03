"""Faults in mid-pick, on mock real cells, through the real nodes.

One arm meets them all: the contract suites put the other drivers through their own faults, and
benchmarks/stopping.py times every fault on every arm.
"""

import re

import pytest
from mocks.cell_files import write_cell
from mocks.faults import FAULTS, GRIPPERS, await_lift, kill
from mocks.rig import Rig, until

# A lift takes the tool above the bin's rim, which is 0.08 m over the table, by more than this.
SHORT_OF_THE_LIFT_M = 0.14


@pytest.fixture(scope="class")
def rig(request, mock_process, tmp_path_factory):
    arm = request.cls.arm
    path = write_cell(tmp_path_factory.mktemp(arm), arm, GRIPPERS[arm], n=2)
    with Rig(mock_process, path) as rig:
        yield rig
    mock_process("unload")


def begin_slow_lift(rig):
    rig.begin()
    rig.mock("plant.crawl_when_lifting")
    rig.proceed()
    await_lift(rig)


def assert_stopped_short_and_holding(mock):
    """Even at full speed, and with every stop reset, nothing takes the arm further."""
    mock("plant.set_slider", 1.0)
    mock("arm.reset_safety")
    mock.elapse(0.4)
    assert mock("plant.stopped_by")
    assert mock("plant.tool")[2] - mock("cell.workspace.min")[2] < SHORT_OF_THE_LIFT_M
    assert mock("plant.lifting")


def assert_whole_log(rig, cause):
    assert rig.finish() == 1, rig.output
    assert re.search(cause, rig.summary["status"]), rig.output
    assert rig.output.splitlines()[-1] == rig.summary["status"]
    assert (rig.summary["attempts"], rig.summary["faults"]) == (1, 1)
    [attempt], [scene] = rig.table("attempts"), rig.table("scenes")
    assert (attempt["outcome"], attempt["success"], scene["ending"]) == ("fault", "0", "stopped")
    assert (rig.log / attempt["picture"]).exists()


def check_fault(rig, name):
    begin_slow_lift(rig)
    grips = rig.mock("plant.commands").count("gripper")
    FAULTS[name].inject(rig)

    assert_whole_log(rig, FAULTS[name].cause)
    assert_stopped_short_and_holding(rig.mock)
    commands = rig.mock("plant.commands")
    assert commands.count("gripper") == grips
    assert commands.count("take control") <= 1


class TestUrRtde:
    arm = "ur_rtde"

    @pytest.mark.parametrize("name", FAULTS)
    def test_a_fault_stops_the_arm_keeps_the_object_and_is_logged(self, rig, name):
        check_fault(rig, name)

    def test_after_sigkill_the_watchdog_stops_the_arm_and_the_log_has_each_attempt(self, rig):
        rig.begin()
        rig.proceed()
        rig.wait(lambda: rig.summary["attempts"], "the first attempt")
        rig.mock("plant.crawl_when_lifting")
        await_lift(rig)
        kill(rig)

        assert until(lambda: rig.mock("plant.stopped_by"), "the arm to stop") == "watchdog"
        assert_stopped_short_and_holding(rig.mock)
        assert [attempt["outcome"] for attempt in rig.table("attempts")] == ["released"]
        assert (rig.summary["status"], rig.summary["successes"]) == ("unfinished", 1)


class TestMotoRos2:
    arm = "motoros2"

    def test_nothing_is_sent_again_when_a_dropped_link_comes_back(self, rig):
        check_fault(rig, "link dropped, then restored")
        assert rig.mock("plant.commands").count("move") == 3  # view, reach and carry
        assert not rig.mock("arm.trajectory_mode")


class TestAction:
    arm = "action"

    def test_a_rejected_goal_ends_the_pick_with_the_object_held(self, rig):
        rig.begin()
        rig.proceed()
        until(lambda: rig.mock("plant.commands").count("move") == 2, "the reach")
        rig.mock("arm.reject")

        assert_whole_log(rig, "arm rejected its goal")
        assert rig.mock("cell.workspace.contains", rig.mock("plant.tool"))
        rig.mock("plant.raise_tool")
        assert rig.mock("plant.lifting")
