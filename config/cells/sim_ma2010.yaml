# A simulated MA2010 on the floor, before a table. Metres and radians, in the robot's base frame.
simulated: true
robot: ma2010
gripper: robotiq_2f85
tool_offset: {xyz: [0, 0, 0.011]}
detector: clutternet

mount: wrist
mounts:
  wrist:
    camera: {xyz: [-0.0325, -0.1, 0.03]}
    views:
      - {xyz: [1.1, -0.0325, 0.87], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [1.23, 0.02, 0.82], rpy: [3.1416, 0, 0]}
      - {xyz: [1.17, -0.02, 0.82], rpy: [3.1416, 0, -3.1416]}
    board: {xyz: [1.2, 0, 0.403], rpy: [0, 0, -1.5708]}
  fixed:
    camera: {xyz: [1.25, 0, 1.2], rpy: [3.1416, 0, -1.5708]}
    views:
      - {xyz: [1.05, 0.55, 0.7], rpy: [3.1416, 0, -1.1]}
    board: {xyz: [0, -0.19, 0.1], rpy: [3.1416, 0, 0]}
    board_view: {xyz: [1.06, 0, 0.6], rpy: [3.1416, 0, -1.5708]}

table: {min: [0.7, -0.6, 0], max: [1.75, 0.9, 0.4]}
workspace: {min: [1.0, -0.2, 0.4], max: [1.4, 0.2, 0.7]}
bin: {min: [0.9, 0.4, 0.41], max: [1.2, 0.7, 0.48]}
drop: {xyz: [1.05, 0.55, 0.56], rpy: [3.1416, 0, -1.1]}
allowed: {min: [0.75, -0.45, 0.405], max: [1.6, 0.85, 1.1]}
obstacles:
  - {box: [6, 6, 0.1], xyz: [0, 0, -0.05]}  # the floor
speed: {tool: 1.0, approach: 0.25, acceleration: 5}
