"""Publishes base-frame grasps from a cell's camera, and moves nothing."""

from launch import LaunchDescription

from grasp_bringup.launching import perception_description


def generate_launch_description() -> LaunchDescription:
    return perception_description()
