"""What the detectors with networks share, among themselves and with their training."""
