"""The executor node: runs the cell's trials and exits, or moves the tool for other nodes."""

from functools import partial
from pathlib import Path

from grasp_execution.arms import connect_arm
from grasp_execution.connection import Connection
from grasp_execution.dry_run import rehearse
from grasp_execution.goals import GoalServer
from grasp_execution.grippers import connect_gripper
from grasp_execution.log import TrialLog
from grasp_execution.motion import Motion
from grasp_execution.operator import Operator
from grasp_execution.pick import Pick
from grasp_execution.plan_display import PlanDisplay
from grasp_execution.rates import describe
from grasp_execution.referee import ServiceReferee
from grasp_execution.sight import TopicSight
from grasp_execution.trial import Trial
from grasp_ros import names
from grasp_ros.node import CellNode, run_node


class ExecutorNode(CellNode):
    """The parameter `out` is a trial's log folder. Without it, the node serves goals."""

    def __init__(self) -> None:
        super().__init__("executor")
        self.be_the_only_one()
        self._connection = Connection(self)
        self._operator = Operator(self._connection)

    def run(self) -> None:
        out = self.setting("out")
        self.cell.require_own_file()
        self.cell.require_live_camera()
        with self._connection.cleanup:
            if not out:
                GoalServer(self._connection, self._connect()).serve()
                return
            self.cell.require_calibration()
            log = TrialLog(Path(out), self.cell)
            with log.running():
                status = self._run_trials(log, Path(out))
        print(describe(log.summarise(status)), flush=True)

    def _connect(self) -> Motion:
        connection = self._connection
        arm, gripper = connect_arm(connection), connect_gripper(connection)
        motion = Motion(self.cell, arm, gripper, self.now, connection.poll)
        connection.await_joints()
        return motion

    def _run_trials(self, log: TrialLog, out: Path) -> str:
        cell, operator, motion = self.cell, self._operator, self._connect()
        sight, display = TopicSight(self._connection, motion), PlanDisplay(self)
        sight.await_first()
        if cell.dry_run:
            status = f"Dry run. {rehearse(motion, sight, display, out)}"
            if not cell.simulated:
                operator.ask(f"{status} Nothing will move.")
            return status

        def announce(plan: Pick) -> None:
            description = display.show(plan)
            if cell.confirm:
                operator.ask(description, watched=True)

        if not cell.simulated:
            operator.offer(names.MARK_SUCCESS, partial(log.correct_last, success=True))
            operator.offer(names.MARK_FAILURE, partial(log.correct_last, success=False))
        referee = ServiceReferee(self._connection) if cell.simulated else operator
        trial = Trial(motion, sight, referee, self.now, log, announce)
        for scene in range(cell.scenes):
            trial.run(scene)
        if not cell.simulated:
            operator.ask("The last scene is over. Correct its last verdict now if need be.")
        return "finished"


def main() -> None:
    run_node(ExecutorNode)


if __name__ == "__main__":
    main()
