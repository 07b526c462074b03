# A gripper of your own: an electric one, with two long fingers that slide 50 mm each.
#   grasp trial --gripper examples/long_fingers.yaml
name: long_fingers
action: gripper_controller/gripper_cmd  # its driver's GripperCommand action
closed: 0.05  # the joints' position when the pads meet; at 0 they are wide open
force: 40
speed: 0.2
pad: {link: left, center: [0, 0, 0.075], width: 0.02, length: 0.03}
links:  # in the first, +z is the approach and x the closing axis
  - name: body
    shapes: [{box: [0.13, 0.05, 0.06], xyz: [0, 0, 0.03]}]
  - name: left
    parent: body
    xyz: [0.05, 0, 0.06]
    joint: {name: left_joint, type: prismatic, axis: [-1, 0, 0]}
    shapes: [{box: [0.008, 0.02, 0.09], xyz: [0.004, 0, 0.045]}]
  - name: right
    parent: body
    xyz: [-0.05, 0, 0.06]
    joint: {name: right_joint, type: prismatic, axis: [1, 0, 0]}
    shapes: [{box: [0.008, 0.02, 0.09], xyz: [-0.004, 0, 0.045]}]
