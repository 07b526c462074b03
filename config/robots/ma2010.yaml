# Yaskawa Motoman MA2010, from its published dimensions and limits. Joint names are MotoROS2's.
# z of tool0 points out of the flange, as on the other Motoman models.
name: ma2010
action: follow_joint_trajectory
home: [0, 0, -0.5, 0, -1.1, -1.57]
links:
  - name: base_link
    shapes:
      - {box: [0.6, 0.404, 0.21], xyz: [-0.098, 0, 0.1045]}
  - name: link_1_s
    parent: base_link
    xyz: [0, 0, 0.505]
    joint: {name: joint_1, limits: [-3.1416, 3.1416], speed: 3.4383, effort: 3087}
    shapes:
      - {box: [0.524, 0.5, 0.36], xyz: [0.0205, -0.019, -0.178]}
      - {box: [0.33, 0.5, 0.164], xyz: [0.118, -0.019, 0.08]}
  - name: link_2_l
    parent: link_1_s
    xyz: [0.15, 0, 0]
    joint: {name: joint_2, axis: [0, 1, 0], limits: [-1.8326, 2.7052], speed: 3.3161, effort: 2744}
    shapes:
      - {box: [0.246, 0.196, 0.972], xyz: [0, -0.168, 0.363]}
  - name: link_3_u
    parent: link_2_l
    xyz: [0, 0, 0.76]
    joint: {name: joint_3, axis: [0, -1, 0], limits: [-1.5009, 2.7925], speed: 3.6652, effort: 874}
    shapes:
      - {box: [0.412, 0.382, 0.42], xyz: [0.0905, -0.051, 0.072]}
  - name: link_4_r
    parent: link_3_u
    xyz: [0, 0, 0.2]
    joint: {name: joint_4, axis: [-1, 0, 0], limits: [-2.618, 2.618], speed: 7.1558, effort: 78.4}
    shapes:
      - {box: [0.708, 0.182, 0.18], xyz: [0.648, 0.005, 0.0115]}
      - {box: [0.086, 0.182, 0.154], xyz: [1.043, 0.005, 0.005]}
      - {cylinder: [0.066, 0.182], xyz: [1.082, 0.005, 0], rpy: [1.5708, 0, 0]}
  - name: link_5_b
    parent: link_4_r
    xyz: [1.082, 0, 0]
    joint: {name: joint_5, axis: [0, -1, 0], limits: [-2.3562, 1.5708], speed: 7.1558, effort: 59.5}
    shapes:
      - {box: [0.151, 0.13, 0.136], xyz: [0.0195, 0, 0.003]}
  - name: link_6_t
    parent: link_5_b
    joint: {name: joint_6, axis: [-1, 0, 0], limits: [-3.6652, 3.6652], speed: 10.6465, effort: 29.6}
    shapes:
      - {cylinder: [0.051, 0.014], xyz: [0.0935, 0, 0], rpy: [0, 1.5708, 0]}
  - name: tool0
    parent: link_6_t
    xyz: [0.1, 0, 0]
    rpy: [3.14159265359, -1.57079632679, 0]
touching:
  - [link_4_r, link_6_t]
