# A pneumatic parallel gripper with two straight fingers. It is either open or closed.
# Measure your own fingers into a copy of this file.
name: pneumatic
action: gripper_controller/gripper_cmd
closed: 0.04
force: 40
speed: 0.3
binary: true
pad: {link: left_finger, center: [0, 0, 0.055], width: 0.018, length: 0.03}
links:
  - name: gripper_base
    shapes:
      - {cylinder: [0.032, 0.02], xyz: [0, 0, 0.01]}
      - {box: [0.11, 0.036, 0.05], xyz: [0, 0, 0.045]}
  - name: left_finger
    parent: gripper_base
    xyz: [0.04, 0, 0.07]
    joint: {name: left_finger_joint, type: prismatic, axis: [-1, 0, 0]}
    shapes:
      - {box: [0.006, 0.018, 0.07], xyz: [0.003, 0, 0.035]}
  - name: right_finger
    parent: gripper_base
    xyz: [-0.04, 0, 0.07]
    joint: {name: right_finger_joint, type: prismatic, axis: [1, 0, 0]}
    shapes:
      - {box: [0.006, 0.018, 0.07], xyz: [-0.003, 0, 0.035]}
