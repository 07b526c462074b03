# Universal Robots UR5 (CB3), from its published DH parameters and limits.
# Link and joint names are the UR ROS 2 driver's.
name: ur5
action: scaled_joint_trajectory_controller/follow_joint_trajectory
home: [-0.3, -1.6, 1.5, -1.45, -1.57, -0.3]
links:
  - name: base_link
  - name: base_link_inertia
    parent: base_link
    rpy: [0, 0, 3.14159265359]
    shapes:
      - {cylinder: [0.075, 0.025], xyz: [0, 0, 0.012]}
      - {box: [0.02, 0.05, 0.02], xyz: [0, 0.087, 0.009]}
  - name: shoulder_link
    parent: base_link_inertia
    xyz: [0, 0, 0.089159]
    joint: {name: shoulder_pan_joint, limits: [-6.2831, 6.2831], speed: 3.1415, effort: 150}
    shapes:
      - {cylinder: [0.061, 0.136], xyz: [0, 0, 0.002]}
      - {cylinder: [0.061, 0.072], xyz: [0, -0.035, 0], rpy: [1.5708, 0, 0]}
  - name: upper_arm_link
    parent: shoulder_link
    rpy: [1.57079632679, 0, 0]
    joint: {name: shoulder_lift_joint, limits: [-6.2831, 6.2831], speed: 3.1415, effort: 150}
    shapes:
      - {cylinder: [0.061, 0.136], xyz: [0, 0, 0.1375]}
      - {capsule: [0.061, 0.425], xyz: [-0.2125, 0, 0.136], rpy: [0, 1.5708, 0]}
      - {cylinder: [0.061, 0.136], xyz: [-0.425, 0, 0.1375]}
  - name: forearm_link
    parent: upper_arm_link
    xyz: [-0.425, 0, 0]
    joint: {name: elbow_joint, limits: [-3.1415, 3.1415], speed: 3.1415, effort: 150}
    shapes:
      - {cylinder: [0.06, 0.102], xyz: [0, 0, 0.021]}
      - {cylinder: [0.048, 0.08], xyz: [-0.04, 0, 0.0165], rpy: [0, 1.5708, 0]}
      - {capsule: [0.041, 0.392], xyz: [-0.196, 0, 0.0165], rpy: [0, 1.5708, 0]}
      - {cylinder: [0.04, 0.106], xyz: [-0.39225, 0, 0.011]}
  - name: wrist_1_link
    parent: forearm_link
    xyz: [-0.39225, 0, 0.10915]
    joint: {name: wrist_1_joint, limits: [-6.2831, 6.2831], speed: 3.1415, effort: 28}
    shapes:
      - {cylinder: [0.0405, 0.106], xyz: [0, 0.005, 0], rpy: [1.5708, 0, 0]}
      - {cylinder: [0.04, 0.047], xyz: [0, 0, -0.023]}
  - name: wrist_2_link
    parent: wrist_1_link
    xyz: [0, -0.09465, 0]
    rpy: [1.57079632679, 0, 0]
    joint: {name: wrist_2_joint, limits: [-6.2831, 6.2831], speed: 3.1415, effort: 28}
    shapes:
      - {cylinder: [0.0405, 0.106], xyz: [0, -0.005, 0], rpy: [1.5708, 0, 0]}
      - {cylinder: [0.04, 0.047], xyz: [0, 0, -0.023]}
  - name: wrist_3_link
    parent: wrist_2_link
    xyz: [0, 0.0823, 0]
    rpy: [-1.57079632679, 0, 0]
    joint: {name: wrist_3_joint, limits: [-6.2831, 6.2831], speed: 3.1415, effort: 28}
    shapes:
      - {cylinder: [0.0385, 0.036], xyz: [0, 0, -0.0175]}
      - {box: [0.012, 0.012, 0.012], xyz: [0, -0.038, -0.0195]}
  - name: tool0
    parent: wrist_3_link
