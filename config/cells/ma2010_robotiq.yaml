# A Yaskawa MA2010 under MotoROS2, with a Robotiq 2F-85 on a serial port and a D435 on the wrist.
# This file never moves an arm. Copy it, fill in what is empty, and replace every pose, volume and
# mass with your own cell's. Metres, radians and kilograms, in the robot's base frame.
robot: ma2010
arm_driver:
  type: motoros2  # set publish_tf to false in motoros2_config.yaml: this stack publishes TF
gripper: robotiq_2f85
gripper_driver:
  type: modbus
  port: ""  # the RS-485 adapter's device
tool_offset: {xyz: [0, 0, 0.011]}
payload: {mass: 1.2, center: [0, -0.005, 0.06]}  # set the same on the pendant
detector: clutternet
calibration: ma2010_hand_eye.yaml  # calibrating writes it, beside the cell file

mount: wrist
mounts:
  wrist:
    camera: {xyz: [-0.0325, -0.07, 0.03]}
    views:
      - {xyz: [1.13, -0.0325, 0.87], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [1.23, 0.05, 0.82], rpy: [3.1416, 0, 0]}
      - {xyz: [1.17, -0.05, 0.82], rpy: [3.1416, 0, -3.1416]}
    board: {xyz: [1.2, 0, 0.403], rpy: [0, 0, -1.5708]}

table: {min: [0.7, -0.6, 0], max: [1.75, 0.9, 0.4]}
workspace: {min: [1.0, -0.2, 0.4], max: [1.4, 0.2, 0.7]}
bin: {min: [0.9, 0.4, 0.41], max: [1.2, 0.7, 0.48]}
drop: {xyz: [1.05, 0.55, 0.56], rpy: [3.1416, 0, -1.1]}
allowed: {min: [0.75, -0.45, 0.405], max: [1.6, 0.85, 1.1]}
obstacles:
  - {box: [6, 6, 0.1], xyz: [0, 0, -0.05]}  # the floor
speed: {tool: 0.25, approach: 0.05}
confirm: true  # wait for the operator before each pick
