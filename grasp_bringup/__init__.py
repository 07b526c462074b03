"""Which nodes a cell needs, and the `grasp` command."""
