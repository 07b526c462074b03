# A 30 mm suction cup on a sprung stem. 57 kPa of vacuum over it pulls with 40 N.
# Measure your own tool into a copy of this file.
name: suction
action: gripper_controller/gripper_cmd
closed: 1
force: 40
binary: true
cup: {link: cup, center: [0, 0, 0.012], radius: 0.015, press: 0.004}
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
      - {cylinder: [0.015, 0.012], xyz: [0, 0, 0.006]}
