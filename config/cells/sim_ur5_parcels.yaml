# A simulated UR5 on a pedestal, over a low table of parcels. Metres and radians, in its base frame.
simulated: true
robot: ur5
gripper: suction
tool_offset: {xyz: [0, 0, 0.011]}
detector: parcel
objects: parcels
layout: stacked

mount: wrist
mounts:
  wrist:
    camera: {xyz: [-0.0325, -0.1, 0.03]}
    views:
      - {xyz: [0.36, -0.0325, 0.45], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [0.4, 0.03, 0.43], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [0.33, -0.09, 0.43], rpy: [3.1416, 0, -1.5708]}
  fixed:
    camera: {xyz: [0.5, 0, 0.8], rpy: [3.1416, 0, -1.5708]}
    views:
      - {xyz: [0.02, 0.52, 0.15], rpy: [3.1416, 0, -0.7854]}

table: {min: [-0.3, -0.6, -0.9], max: [1.0, 0.9, -0.3]}
workspace: {min: [0.22, -0.3, -0.3], max: [0.7, 0.3, 0.1]}
bin: {min: [-0.22, 0.32, -0.29], max: [0.2, 0.74, -0.26]}
drop: {xyz: [-0.01, 0.53, -0.2], rpy: [3.1416, 0, -0.7854]}
allowed: {min: [-0.25, -0.5, -0.295], max: [0.85, 0.8, 0.7]}
obstacles:
  - {cylinder: [0.06, 0.28], xyz: [0, 0, -0.16]}  # the pedestal
held: {radius: 0.2, height: 0.15}
speed: {tool: 0.6, approach: 0.2, acceleration: 3}
