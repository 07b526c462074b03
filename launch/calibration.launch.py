"""Serves hand-eye calibration. Only `hand_eye/calibrate` and `hand_eye/check` move the arm."""

from launch import LaunchDescription

from grasp_bringup.launching import calibration_description


def generate_launch_description() -> LaunchDescription:
    return calibration_description()
