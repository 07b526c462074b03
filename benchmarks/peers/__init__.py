"""GG-CNN and GR-ConvNet from their released weights, as plug-in detectors to measure against.

The weights are `ggcnn.safetensors` and `grconvnet3_ch16.safetensors` in `$GRASP_DATA/peers`.
"""

from peers.detectors import GgCnn, GrConvNet

__all__ = ["GgCnn", "GrConvNet"]
