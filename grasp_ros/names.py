"""The stack's own topics and services, relative to the cell's namespace, and their QoS."""

from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

HAND_EYE = "hand_eye"
CAMERA_GRASPS = "detector/grasps"
OBJECTS = "detector/objects"
MAPS = "detector/maps"
BASE_GRASPS = "hand_eye/grasps"
BASE_POSES = "hand_eye/poses"
MARKERS = "hand_eye/markers"
DIAGNOSTICS = "diagnostics"
JOINT_STATES = "joint_states"
PLAN = "executor/plan"
GOAL = "executor/goal"
GOAL_RESULT = "executor/goal_result"
PROMPT = "executor/prompt"
PROCEED = "executor/proceed"
STOP = "executor/stop"
MARK_SUCCESS = "executor/mark_success"
MARK_FAILURE = "executor/mark_failure"
NEXT_SCENE = "referee/next_scene"
VERDICT = "referee/verdict"

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
IMAGES = QoSProfile(depth=2)
# Best effort matches every driver, MotoROS2 included.
SENSOR = qos_profile_sensor_data
