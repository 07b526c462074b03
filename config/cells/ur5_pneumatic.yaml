# A UR5 through ur_rtde, with a pneumatic gripper on its digital outputs and a D435 on the wrist.
# This file never moves an arm. Copy it, fill in what is empty, and replace every pose, volume and
# mass with your own cell's. Metres, radians and kilograms, in base_link, which is the pendant's
# base turned half a turn about z.
robot: ur5
arm_driver:
  type: ur_rtde
  host: ""  # the controller's address
gripper: pneumatic
gripper_driver:
  type: ur_rtde_io  # pins 0-7 are standard, 8-15 configurable and 16-17 the tool's
  close_output:  # the valve's coil that closes the fingers
  open_output:  # its second coil, if it has one
  sensor_input:  # on while something is held, if there is a sensor
tool_offset: {xyz: [0, 0, 0.011]}
payload: {mass: 0.9, center: [0, -0.005, 0.05]}
detector: clutternet
calibration: ur5_hand_eye.yaml  # calibrating writes it, beside the cell file

mount: wrist
mounts:
  wrist:
    camera: {xyz: [-0.0325, -0.07, 0.03]}
    views:
      - {xyz: [0.38, -0.0325, 0.47], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [0.48, 0.05, 0.42], rpy: [3.1416, 0, 0]}
      - {xyz: [0.42, -0.05, 0.42], rpy: [3.1416, 0, -3.1416]}
    board: {xyz: [0.45, 0, 0.003], rpy: [0, 0, -1.5708]}

table: {min: [-0.3, -0.6, -0.75], max: [1.0, 0.8, 0]}
workspace: {min: [0.25, -0.2, 0], max: [0.65, 0.2, 0.3]}
bin: {min: [-0.05, 0.33, 0.01], max: [0.25, 0.63, 0.08]}
drop: {xyz: [0.1, 0.48, 0.16], rpy: [3.1416, 0, -0.7854]}
allowed: {min: [-0.15, -0.45, 0.005], max: [0.8, 0.75, 0.7]}
speed: {tool: 0.25, approach: 0.05}
confirm: true  # wait for the operator before each pick
