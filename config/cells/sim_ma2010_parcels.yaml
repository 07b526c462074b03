# A simulated MA2010 on the floor, before a table of parcels. Metres and radians, in its base frame.
simulated: true
robot: ma2010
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
      - {xyz: [1.1, -0.0325, 1.15], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [1.14, 0.03, 1.13], rpy: [3.1416, 0, -1.5708]}
      - {xyz: [1.07, -0.09, 1.13], rpy: [3.1416, 0, -1.5708]}
  fixed:
    camera: {xyz: [1.25, 0, 1.5], rpy: [3.1416, 0, -1.5708]}
    views:
      - {xyz: [0.95, 0.65, 0.85], rpy: [3.1416, 0, -1.1]}

table: {min: [0.65, -0.6, 0], max: [1.75, 1.0, 0.4]}
workspace: {min: [0.96, -0.3, 0.4], max: [1.44, 0.3, 0.8]}
bin: {min: [0.79, 0.42, 0.41], max: [1.21, 0.84, 0.44]}
drop: {xyz: [1.0, 0.63, 0.5], rpy: [3.1416, 0, -1.1]}
allowed: {min: [0.7, -0.5, 0.405], max: [1.65, 0.9, 1.3]}
obstacles:
  - {box: [6, 6, 0.1], xyz: [0, 0, -0.05]}  # the floor
held: {radius: 0.2, height: 0.15}
speed: {tool: 0.6, approach: 0.2, acceleration: 1.5}
