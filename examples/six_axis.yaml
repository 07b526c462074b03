# An arm of your own. This one is made up: upright at zero, with a spherical wrist.
#   grasp trial --robot examples/six_axis.yaml
# Take each joint's place, axis and limits from your arm's URDF, and enclose each link in shapes.
name: six_axis
action: joint_trajectory_controller/follow_joint_trajectory  # its driver's
home: [0, 0.1, 1.4, 0, 1.6, 0]  # the posture that planners keep to: elbow up, tool down
links:
  - name: base_link
    shapes: [{cylinder: [0.08, 0.1], xyz: [0, 0, 0.051]}]
  - name: turret
    parent: base_link
    xyz: [0, 0, 0.3]
    joint: {name: joint_1, limits: [-3, 3], speed: 3, effort: 200}
    shapes: [{cylinder: [0.06, 0.24], xyz: [0, 0, -0.07]}]
  - name: upper_arm
    parent: turret
    joint: {name: joint_2, axis: [0, 1, 0], limits: [-2, 2], speed: 3, effort: 200}
    shapes: [{capsule: [0.05, 0.42], xyz: [0, 0, 0.21]}]
  - name: elbow
    parent: upper_arm
    xyz: [0, 0, 0.42]
    joint: {name: joint_3, axis: [0, 1, 0], limits: [-2.7, 2.7], speed: 3, effort: 150}
    shapes: [{capsule: [0.045, 0.22], xyz: [0, 0, 0.11]}]
  - name: forearm
    parent: elbow
    xyz: [0, 0, 0.42]
    joint: {name: joint_4, limits: [-3.1, 3.1], speed: 4, effort: 40}
    shapes: [{capsule: [0.035, 0.16], xyz: [0, 0, -0.1]}]
  - name: wrist
    parent: forearm
    joint: {name: joint_5, axis: [0, 1, 0], limits: [-2.2, 2.2], speed: 4, effort: 40}
    shapes: [{capsule: [0.035, 0.05], xyz: [0, 0, 0.025]}]
  - name: flange
    parent: wrist
    xyz: [0, 0, 0.1]
    joint: {name: joint_6, limits: [-6.2, 6.2], speed: 5, effort: 30}
    shapes: [{cylinder: [0.032, 0.014], xyz: [0, 0, -0.007]}]
  - name: tool0  # z points out of the flange
    parent: flange
