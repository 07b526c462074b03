"""Clears scenes of n objects, prints the summary, and ends. `--show-args` lists the options."""

from launch import LaunchDescription

from grasp_bringup.launching import trial_description


def generate_launch_description() -> LaunchDescription:
    return trial_description()
