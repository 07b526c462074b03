"""Parcels: their boxes, the corners of their upper faces, and those faces in space."""
