"""Scores and pictures of what a network does. Only Grad-CAM needs torch."""
