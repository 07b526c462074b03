# The eight classes of the `roi` detector, each modelled lying on a bench. Metres and kilograms.
# `density` is a part's share of the mass per volume, against 1 for the rest.
objects:
  - name: hammer
    family: tools
    mass: 0.32
    parts:
      - {capsule: [0.011, 0.06], xyz: [-0.05, 0, 0], rpy: [0, 1.5708, 0]}
      - {box: [0.09, 0.016, 0.013], xyz: [0.025, 0, 0]}
      - {box: [0.022, 0.036, 0.021], xyz: [0.078, 0, 0], density: 7, shiny: true}
      - {cylinder: [0.012, 0.02], xyz: [0.078, 0.028, 0], rpy: [1.5708, 0, 0], density: 7, shiny: true}
      - {box: [0.01, 0.032, 0.018], xyz: [0.075, -0.031, 0], rpy: [0, 0, -0.35], density: 7, shiny: true}
  - name: glue_stick
    family: tools
    mass: 0.04
    parts:
      - {cylinder: [0.013, 0.06], rpy: [0, 1.5708, 0]}
      - {cylinder: [0.0138, 0.028], xyz: [0.044, 0, 0], rpy: [0, 1.5708, 0]}
      - {cylinder: [0.012, 0.01], xyz: [-0.035, 0, 0], rpy: [0, 1.5708, 0]}
  - name: scale  # a hanging one, with its handle and hook
    family: tools
    mass: 0.1
    parts:
      - {box: [0.075, 0.048, 0.02]}
      - {box: [0.022, 0.034, 0.002], xyz: [0.015, 0, 0.0105]}
      - {box: [0.022, 0.006, 0.007], xyz: [0.048, 0.018, 0]}
      - {box: [0.022, 0.006, 0.007], xyz: [0.048, -0.018, 0]}
      - {box: [0.008, 0.05, 0.009], xyz: [0.062, 0, 0]}
      - {capsule: [0.003, 0.028], xyz: [-0.051, 0, 0], rpy: [0, 1.5708, 0], density: 5, shiny: true}
      - {capsule: [0.003, 0.016], xyz: [-0.062, 0.008, 0], rpy: [0, 1.5708, 1.1], density: 5, shiny: true}
  - name: pliers
    family: tools
    mass: 0.19
    parts:
      - {box: [0.095, 0.011, 0.014], xyz: [-0.035, 0.015, 0], rpy: [0, 0, -0.18]}
      - {box: [0.095, 0.011, 0.014], xyz: [-0.035, -0.015, 0], rpy: [0, 0, 0.18]}
      - {cylinder: [0.014, 0.011], xyz: [0.022, 0, 0], density: 3, shiny: true}
      - {box: [0.036, 0.014, 0.01], xyz: [0.05, 0, 0], density: 3, shiny: true}
  - name: screwdriver
    family: tools
    mass: 0.08
    parts:
      - {capsule: [0.0125, 0.06], rpy: [0, 1.5708, 0]}
      - {capsule: [0.0033, 0.085], xyz: [0.083, 0, 0], rpy: [0, 1.5708, 0], density: 6, shiny: true}
  - name: wrench
    family: tools
    mass: 0.15
    shiny: true
    parts:
      - {box: [0.115, 0.017, 0.009]}
      - {box: [0.016, 0.038, 0.011], xyz: [0.06, 0.002, 0], rpy: [0, 0, 0.26]}
      - {box: [0.022, 0.01, 0.011], xyz: [0.073, 0.02, 0], rpy: [0, 0, 0.26]}
      - {box: [0.022, 0.01, 0.011], xyz: [0.08, -0.007, 0], rpy: [0, 0, 0.26]}
      - {cylinder: [0.013, 0.01], xyz: [-0.064, 0, 0]}
  - name: sponge
    family: tools
    mass: 0.025
    parts:
      - {box: [0.09, 0.056, 0.024]}
      - {box: [0.09, 0.056, 0.007], xyz: [0, 0, 0.0155]}
  - name: umbrella  # a pocket one, folded
    family: tools
    mass: 0.22
    parts:
      - {cylinder: [0.023, 0.115], rpy: [0, 1.5708, 0]}
      - {sphere: 0.0225, xyz: [0.055, 0, 0]}
      - {cylinder: [0.007, 0.016], xyz: [-0.065, 0, 0], rpy: [0, 1.5708, 0], shiny: true}
      - {cylinder: [0.016, 0.03], xyz: [-0.088, 0, 0], rpy: [0, 1.5708, 0]}
