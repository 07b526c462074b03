# The two workpieces of the `dope` detector. Metres and kilograms.
# An object that states its symmetry is made to size: no scene scales it.
objects:
  - name: brass_tube
    family: pipes
    mass: 0.18
    symmetry: z x2
    shiny: true
    color: [0.9, 0.72, 0.35]
    parts:
      - {cylinder: [0.014, 0.13], bore: 0.012}
  - name: piston_rod  # chromed, with a thinner end for its thread
    family: pipes
    mass: 0.32
    symmetry: z
    shiny: true
    color: [0.85, 0.87, 0.9]
    parts:
      - {cylinder: [0.01, 0.12]}
      - {cylinder: [0.006, 0.025], xyz: [0, 0, 0.0725]}
