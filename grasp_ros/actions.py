"""The drivers' action types. Importing them from here ensures that they have been built."""

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand

__all__ = ["FollowJointTrajectory", "GripperCommand", "ParallelGripperCommand"]
