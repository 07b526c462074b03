"""The networks, one module each."""

from grasp_core.errors import UnknownNameError
from grasp_learning.networks.base import Net
from grasp_learning.networks.centernet import CenterNet
from grasp_learning.networks.deeplab import DeepLab
from grasp_learning.networks.ppm import Ppm
from grasp_learning.networks.ryolo import RotatedYolo

NETWORKS: dict[str, type[Net]] = {
    "ppm": Ppm,
    "centernet": CenterNet,
    "roi_boxes": RotatedYolo,
    "roi_grasps": DeepLab,
}


def network_class(name: str) -> type[Net]:
    if name not in NETWORKS:
        raise UnknownNameError("network", name, NETWORKS)
    return NETWORKS[name]
