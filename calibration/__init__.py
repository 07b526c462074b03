"""Hand-eye calibration, and the node that serves it and lifts grasps to the base frame."""
