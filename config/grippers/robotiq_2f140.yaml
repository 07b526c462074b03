# Robotiq 2F-140. Each finger is one crank that keeps its pad parallel, sized to give the data
# sheet's 140 mm stroke and 23.5 mm advance over the ROS 2 driver's joint range. The first joint's
# name is that driver's. Mount a wrist camera 0.1 m off the axis, or it sees the fingertips.
name: robotiq_2f140
action: robotiq_gripper_controller/gripper_cmd
closed: 0.695
force: 40
speed: 0.25
pad: {link: left_inner_finger, center: [-0.031, 0, 0.0458], width: 0.027, length: 0.065}
links:
  - name: robotiq_140_base_link
    shapes:
      - {box: [0.086, 0.076, 0.05], xyz: [0, 0, 0.021]}
      - {box: [0.086, 0.062, 0.027], xyz: [0, 0, 0.0585]}
      - {box: [0.072, 0.036, 0.021], xyz: [0, 0, 0.08]}

  - name: left_outer_knuckle
    parent: robotiq_140_base_link
    xyz: [0.0337, 0, 0.0468]
    joint: {name: finger_joint, axis: [0, -1, 0]}
    shapes:
      - {box: [0.046, 0.024, 0.021], xyz: [0.012, 0, 0.007]}
      - {box: [0.018, 0.027, 0.1], xyz: [0.048, 0, 0.0445], rpy: [0, 0.45, 0]}
  - name: left_inner_knuckle
    parent: robotiq_140_base_link
    xyz: [0.0127, 0, 0.06142]
    joint: {name: left_inner_knuckle_joint, axis: [0, -1, 0]}
    shapes:
      - {box: [0.013, 0.039, 0.112], xyz: [0.0324, 0, 0.038], rpy: [0, 0.705, 0]}
  - name: left_inner_finger
    parent: left_outer_knuckle
    xyz: [0.0673, 0, 0.0844]
    joint: {name: left_inner_finger_joint, axis: [0, 1, 0]}
    shapes:
      - {box: [0.0075, 0.027, 0.065], xyz: [-0.02725, 0, 0.0458]}
      - {box: [0.012, 0.016, 0.032], xyz: [-0.018, 0, 0.0285]}
      - {box: [0.03, 0.016, 0.022], xyz: [-0.009, 0, 0.005]}

  - name: right_outer_knuckle
    parent: robotiq_140_base_link
    xyz: [-0.0337, 0, 0.0468]
    joint: {name: right_outer_knuckle_joint, axis: [0, 1, 0]}
    shapes:
      - {box: [0.046, 0.024, 0.021], xyz: [-0.012, 0, 0.007]}
      - {box: [0.018, 0.027, 0.1], xyz: [-0.048, 0, 0.0445], rpy: [0, -0.45, 0]}
  - name: right_inner_knuckle
    parent: robotiq_140_base_link
    xyz: [-0.0127, 0, 0.06142]
    joint: {name: right_inner_knuckle_joint, axis: [0, 1, 0]}
    shapes:
      - {box: [0.013, 0.039, 0.112], xyz: [-0.0324, 0, 0.038], rpy: [0, -0.705, 0]}
  - name: right_inner_finger
    parent: right_outer_knuckle
    xyz: [-0.0673, 0, 0.0844]
    joint: {name: right_inner_finger_joint, axis: [0, -1, 0]}
    shapes:
      - {box: [0.0075, 0.027, 0.065], xyz: [0.02725, 0, 0.0458]}
      - {box: [0.012, 0.016, 0.032], xyz: [0.018, 0, 0.0285]}
      - {box: [0.03, 0.016, 0.022], xyz: [0.009, 0, 0.005]}
