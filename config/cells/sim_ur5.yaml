# A simulated UR5, bolted to its table. Metres and radians, in the robot's base frame.
simulated: true
robot: ur5
gripper: robotiq_2f85
tool_offset: {xyz: [0, 0, 0.011]}
detector: clutternet

mount: wrist
mounts:
  wrist:
    camera: {xyz: [-0.0325, -0.1, 0.03]}
    views:
      - {xyz: [0.35, -0.0325, 0.47], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [0.48, 0.02, 0.42], rpy: [3.1416, 0, 0]}
      - {xyz: [0.42, -0.02, 0.42], rpy: [3.1416, 0, -3.1416]}
    board: {xyz: [0.45, 0, 0.003], rpy: [0, 0, -1.5708]}
  fixed:
    camera: {xyz: [0.45, 0, 0.75], rpy: [3.1416, 0, -1.5708]}
    views:
      - {xyz: [0.1, 0.48, 0.3], rpy: [3.1416, 0, -0.7854]}
    sees_from_drop: true
    board: {xyz: [0, -0.17, 0.1], rpy: [3.1416, 0, 0]}
    board_view: {xyz: [0.45, -0.17, 0.2], rpy: [3.1416, 0, 0]}

table: {min: [-0.3, -0.6, -0.75], max: [1.0, 0.8, 0]}
workspace: {min: [0.25, -0.2, 0], max: [0.65, 0.2, 0.3]}
bin: {min: [-0.05, 0.33, 0.01], max: [0.25, 0.63, 0.08]}
drop: {xyz: [0.1, 0.48, 0.16], rpy: [3.1416, 0, -0.7854]}
allowed: {min: [-0.15, -0.45, 0.005], max: [0.8, 0.75, 0.7]}
speed: {tool: 1.0, approach: 0.35, acceleration: 10}
