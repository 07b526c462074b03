"""Real cells' files for the mocks: a simulated cell's layout, with real drivers."""

import json
import os

from grasp_core.cell import load_cell

# The UR's ports are fixed, so each test run has a loopback address of its own.
HOST = f"127.{1 + os.getpid() // 62500 % 250}.{os.getpid() // 250 % 250}.{1 + os.getpid() % 250}"
PAYLOAD = {"mass": 1.2, "center": [0, -0.01, 0.06]}
# On a busy machine the default time-outs would trip by themselves.
PATIENCE_S = 1.5

ARMS = {"action": ("ur5", {}), "motoros2": ("ma2010", {}), "ur_rtde": ("ur5", {"host": HOST})}


def write_cell(folder, arm, gripper_type, wiring=(), patient=True, **changes):
    """Returns the path of a new cell file in `folder`, with a perfect calibration beside it."""
    robot, arm_settings = ARMS[arm]
    model = load_cell(robot=robot)
    timeout = {"timeout": PATIENCE_S} if patient else {}
    address = {"modbus": {"port": str(folder / "serial")}, "urcap": {"host": HOST}}
    gripper_settings = address.get(gripper_type, {}) | dict(wiring)
    data = model.model_dump(mode="json", exclude_defaults=True) | {
        "simulated": False,
        "planner": "embedded",
        "arm_driver": {"type": arm, **arm_settings, **timeout},
        "gripper_driver": {"type": gripper_type, **gripper_settings, **timeout},
        "camera": timeout,
        "payload": PAYLOAD,
        "calibration": "hand_eye.yaml",
        "n": 1,
        "layout": "scatter",
        "speed": {"tool": 1.0, "approach": 0.4, "acceleration": 8},
    }
    calibration = {
        "format_version": 1,
        "mount": model.mount,
        "base_frame": model.arm_model.base_frame,
        "tool_frame": "tool0",
        "camera_frame": model.camera.optical_frame,
        "position": model.parent_from_camera.position.tolist(),
        "quaternion": model.parent_from_camera.quaternion.tolist(),
    }
    (folder / "hand_eye.yaml").write_text(json.dumps(calibration))
    (folder / "cell.yaml").write_text(json.dumps(data | changes))
    return folder / "cell.yaml"
