"""The stack's own topics and services, relative to the cell's namespace, and their QoS."""

from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

CAMERA_GRASPS = "detector/grasps"
BASE_GRASPS = "hand_eye/grasps"
BASE_POSES = "hand_eye/poses"
MARKERS = "hand_eye/markers"
DIAGNOSTICS = "diagnostics"
JOINT_STATES = "joint_states"
NEXT_SCENE = "referee/next_scene"
VERDICT = "referee/verdict"

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Best-effort readers lose most 640 x 480 images on Fast DDS's default transport.
IMAGES = QoSProfile(depth=2)
# Best effort matches every driver, MotoROS2 included.
SENSOR = qos_profile_sensor_data
