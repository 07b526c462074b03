"""The poses of known workpieces: from colour, then refined on depth."""
