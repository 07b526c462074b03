"""The detectors that ship with the stack, one module or folder each."""
