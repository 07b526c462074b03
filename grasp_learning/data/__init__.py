"""Labelled images: reading them, and dividing them into folds."""

from grasp_learning.data.example import Box, DataSet, Example
from grasp_learning.data.folder import read_folder
from grasp_learning.data.folds import split, usual_split
from grasp_learning.data.relief import heights_from_depth

__all__ = ["Box", "DataSet", "Example", "heights_from_depth", "read_folder", "split", "usual_split"]
