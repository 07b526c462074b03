# Robotiq 2F-85. Each finger is a parallelogram, so the pads stay parallel and advance 13.5 mm
# as they close. Names are those of the Robotiq ROS 2 driver.
name: robotiq_2f85
action: robotiq_gripper_controller/gripper_cmd
closed: 0.7929
force: 40
speed: 0.15
pad: {link: robotiq_85_left_finger_tip_link, center: [-0.02526, 0, 0.032], width: 0.022, length: 0.038}
links:
  - name: robotiq_85_base_link
    shapes:
      - {box: [0.086, 0.076, 0.05], xyz: [0, 0, 0.021]}
      - {box: [0.086, 0.062, 0.027], xyz: [0, 0, 0.0585]}
      - {box: [0.072, 0.036, 0.021], xyz: [0, 0, 0.08]}

  - name: robotiq_85_left_knuckle_link
    parent: robotiq_85_base_link
    xyz: [0.030601, 0, 0.054905]
    joint: {name: robotiq_85_left_knuckle_joint, axis: [0, -1, 0]}
    shapes:
      - {box: [0.046, 0.018, 0.021], xyz: [0.015, 0, 0]}
      - {box: [0.025, 0.03, 0.063], xyz: [0.0325, 0, 0.0195], rpy: [0, 0.2, 0]}
  - name: robotiq_85_left_inner_knuckle_link
    parent: robotiq_85_base_link
    xyz: [0.0127, 0, 0.06142]
    joint: {name: robotiq_85_left_inner_knuckle_joint, axis: [0, -1, 0]}
    shapes:
      - {box: [0.013, 0.036, 0.07], xyz: [0.0186, 0, 0.0217], rpy: [0, 0.708, 0]}
  - name: robotiq_85_left_finger_tip_link
    parent: robotiq_85_left_knuckle_link
    xyz: [0.037157, 0, 0.043422]
    joint: {name: robotiq_85_left_finger_tip_joint, axis: [0, 1, 0]}
    shapes:
      - {box: [0.0075, 0.027, 0.0385], xyz: [-0.02151, 0, 0.032]}
      - {box: [0.006, 0.026, 0.016], xyz: [-0.0183, 0, 0.0422], rpy: [0, -0.47, 0]}
      - {box: [0.013, 0.029, 0.044], xyz: [-0.0098, 0, 0.0198], rpy: [0, -0.47, 0]}
      - {box: [0.0315, 0.029, 0.0275], xyz: [-0.0095, 0, 0.0075]}

  - name: robotiq_85_right_knuckle_link
    parent: robotiq_85_base_link
    xyz: [-0.030601, 0, 0.054905]
    joint: {name: robotiq_85_right_knuckle_joint, axis: [0, 1, 0]}
    shapes:
      - {box: [0.046, 0.018, 0.021], xyz: [-0.015, 0, 0]}
      - {box: [0.025, 0.03, 0.063], xyz: [-0.0325, 0, 0.0195], rpy: [0, -0.2, 0]}
  - name: robotiq_85_right_inner_knuckle_link
    parent: robotiq_85_base_link
    xyz: [-0.0127, 0, 0.06142]
    joint: {name: robotiq_85_right_inner_knuckle_joint, axis: [0, 1, 0]}
    shapes:
      - {box: [0.013, 0.036, 0.07], xyz: [-0.0186, 0, 0.0217], rpy: [0, -0.708, 0]}
  - name: robotiq_85_right_finger_tip_link
    parent: robotiq_85_right_knuckle_link
    xyz: [-0.037157, 0, 0.043422]
    joint: {name: robotiq_85_right_finger_tip_joint, axis: [0, -1, 0]}
    shapes:
      - {box: [0.0075, 0.027, 0.0385], xyz: [0.02151, 0, 0.032]}
      - {box: [0.006, 0.026, 0.016], xyz: [0.0183, 0, 0.0422], rpy: [0, 0.47, 0]}
      - {box: [0.013, 0.029, 0.044], xyz: [0.0098, 0, 0.0198], rpy: [0, 0.47, 0]}
      - {box: [0.0315, 0.029, 0.0275], xyz: [0.0095, 0, 0.0075]}
