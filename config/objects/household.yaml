# Everyday things, each modelled standing as it would on a shelf. Metres and kilograms.
# `density` is a part's share of the mass per volume, against 1 for the rest.
objects:
  - name: soup_can
    family: cylinders
    mass: 0.3
    parts: [{cylinder: [0.028, 0.085]}]
  - name: glue_stick
    family: cylinders
    mass: 0.04
    parts: [{cylinder: [0.013, 0.095]}]
  - name: marker
    family: cylinders
    mass: 0.025
    parts:
      - {cylinder: [0.007, 0.1], rpy: [0, 1.5708, 0]}
      - {cylinder: [0.009, 0.04], xyz: [0.06, 0, 0], rpy: [0, 1.5708, 0]}
  - name: bottle
    family: cylinders
    mass: 0.18
    parts:
      - {cylinder: [0.022, 0.09]}
      - {sphere: 0.0215, xyz: [0, 0, 0.045]}
      - {cylinder: [0.011, 0.035], xyz: [0, 0, 0.075]}
  - name: torch
    family: cylinders
    mass: 0.14
    parts:
      - {cylinder: [0.013, 0.1], xyz: [0, 0, 0.068], density: 2}
      - {cylinder: [0.021, 0.036]}

  - name: spanner
    family: metal
    mass: 0.13
    shiny: true
    parts:
      - {box: [0.11, 0.016, 0.008]}
      - {box: [0.012, 0.036, 0.009], xyz: [0.058, 0, 0]}
      - {box: [0.022, 0.009, 0.009], xyz: [0.074, 0.0135, 0]}
      - {box: [0.022, 0.009, 0.009], xyz: [0.074, -0.0135, 0]}
      - {cylinder: [0.014, 0.009], xyz: [-0.062, 0, 0]}
  - name: bolt
    family: metal
    mass: 0.11
    shiny: true
    parts:
      - {cylinder: [0.007, 0.08], xyz: [0, 0, 0.045]}
      - {box: [0.022, 0.022, 0.01]}
  - name: bracket
    family: metal
    mass: 0.1
    shiny: true
    parts:
      - {box: [0.06, 0.035, 0.005]}
      - {box: [0.005, 0.035, 0.045], xyz: [-0.0275, 0, 0.025]}
  - name: pipe_tee
    family: metal
    mass: 0.2
    shiny: true
    parts:
      - {cylinder: [0.014, 0.075], rpy: [0, 1.5708, 0]}
      - {cylinder: [0.014, 0.036], xyz: [0, 0.022, 0], rpy: [1.5708, 0, 0]}

  - name: tape_roll
    family: rings
    mass: 0.08
    rings: [{radius: 0.044, wall: 0.011, height: 0.024}]
  - name: insulating_tape
    family: rings
    mass: 0.035
    rings: [{radius: 0.028, wall: 0.011, height: 0.018}]
  - name: bangle
    family: rings
    mass: 0.025
    rings: [{radius: 0.036, wall: 0.007, height: 0.011}]
  - name: pipe_collar
    family: rings
    mass: 0.05
    rings: [{radius: 0.024, wall: 0.005, height: 0.04}]

  - name: hammer
    family: other
    mass: 0.36
    parts:
      - {box: [0.15, 0.02, 0.015]}
      - {box: [0.022, 0.075, 0.022], xyz: [0.083, 0, 0], density: 9}
  - name: screwdriver
    family: other
    mass: 0.07
    parts:
      - {capsule: [0.012, 0.06], rpy: [0, 1.5708, 0]}
      - {capsule: [0.003, 0.09], xyz: [0.085, 0, 0], rpy: [0, 1.5708, 0], density: 6}
  - name: cup
    family: other
    mass: 0.12
    rings: [{radius: 0.031, wall: 0.005, height: 0.06}]
    parts:
      - {cylinder: [0.029, 0.005], xyz: [0, 0, -0.0275]}
      - {box: [0.02, 0.01, 0.006], xyz: [0.039, 0, 0.018]}
      - {box: [0.02, 0.01, 0.006], xyz: [0.039, 0, -0.016]}
      - {box: [0.006, 0.01, 0.04], xyz: [0.05, 0, 0.001]}
  - name: tea_box
    family: other
    mass: 0.09
    parts: [{box: [0.065, 0.04, 0.09]}]
  - name: coaster
    family: other
    mass: 0.03
    parts: [{box: [0.085, 0.055, 0.009]}]
  - name: banana
    family: other
    mass: 0.12
    parts:
      - {capsule: [0.016, 0.045], rpy: [0, 1.5708, 0]}
      - {capsule: [0.014, 0.04], xyz: [0.041, 0.009, 0], rpy: [0, 1.5708, 0.5]}
      - {capsule: [0.014, 0.04], xyz: [-0.041, 0.009, 0], rpy: [0, 1.5708, -0.5]}
  - name: pear
    family: other
    mass: 0.13
    parts:
      - {sphere: 0.028}
      - {sphere: 0.017, xyz: [0, 0, 0.028]}
