"""Labelled training pictures from the simulator."""
