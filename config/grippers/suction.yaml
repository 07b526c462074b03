# A 20 mm suction cup on a sprung stem. 60 kPa of vacuum over it pulls with 19 N.
# Measure your own tool into a copy of this file.
name: suction
action: gripper_controller/gripper_cmd
closed: 1
force: 19
binary: true
cup: {link: cup, center: [0, 0, 0.012], radius: 0.01, press: 0.004}
links:
  - name: gripper_base
    shapes:
      - {cylinder: [0.032, 0.03], xyz: [0, 0, 0.015]}
  - name: stem
    parent: gripper_base
    shapes:
      - {cylinder: [0.006, 0.08], xyz: [0, 0, 0.07]}
  - name: cup
    parent: stem
    xyz: [0, 0, 0.128]
    shapes:
      - {cylinder: [0.005, 0.018], xyz: [0, 0, -0.009]}
      - {cylinder: [0.01, 0.012], xyz: [0, 0, 0.006]}
