"""The executor node: runs the cell's trials, prints the summary, and exits."""

from pathlib import Path

from grasp_execution.arms.trajectory_action import TrajectoryActionArm
from grasp_execution.connection import Connection
from grasp_execution.grippers.command_action import CommandActionGripper
from grasp_execution.log import TrialLog, claim_folder
from grasp_execution.motion import Motion
from grasp_execution.rates import describe
from grasp_execution.referee import ServiceReferee
from grasp_execution.sight import TopicSight
from grasp_execution.trial import Trial
from grasp_ros.node import CellNode, run_node


class ExecutorNode(CellNode):
    """The parameter `out` is the log's folder."""

    def __init__(self) -> None:
        super().__init__("executor")

    def run(self) -> None:
        out = self.setting("out")
        log = TrialLog(Path(out) if out else claim_folder(None), self.cell)
        with log.running():
            connection = Connection(self)
            referee = ServiceReferee(connection)
            arm = TrajectoryActionArm(connection)
            motion = Motion(self.cell, arm, CommandActionGripper(connection))
            sight = TopicSight(connection, lambda: arm.arrived_at)
            connection.await_joints()
            sight.await_first()
            trial = Trial(motion, sight, referee, self.now, log)
            for scene in range(self.cell.scenes):
                trial.run(scene)
        print(describe(log.summarise("finished")), flush=True)


def main() -> None:
    run_node(ExecutorNode)


if __name__ == "__main__":
    main()
