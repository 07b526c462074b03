"""Data sets, networks, training and export. Nothing else in the stack imports torch."""
