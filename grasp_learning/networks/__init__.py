"""The networks, one module each."""

from grasp_core.errors import UnknownNameError
from grasp_learning.networks.base import Net
from grasp_learning.networks.centernet import CenterNet
from grasp_learning.networks.clutternet import ClutterNet
from grasp_learning.networks.deeplab import DeepLab
from grasp_learning.networks.dope import Dope
from grasp_learning.networks.dope_close import DopeClose
from grasp_learning.networks.parcel_boxes import ParcelBoxes
from grasp_learning.networks.parcel_corners import FineCorners, RoughCorners
from grasp_learning.networks.ppm import Ppm
from grasp_learning.networks.ryolo import RotatedYolo

NETWORKS: dict[str, type[Net]] = {
    "clutternet": ClutterNet,
    "ppm": Ppm,
    "centernet": CenterNet,
    "roi_boxes": RotatedYolo,
    "roi_grasps": DeepLab,
    "dope": Dope,
    "dope_close": DopeClose,
    "parcel_boxes": ParcelBoxes,
    "parcel_corners": RoughCorners,
    "parcel_refine": FineCorners,
}


def network_class(name: str) -> type[Net]:
    if name not in NETWORKS:
        raise UnknownNameError("network", name, NETWORKS)
    return NETWORKS[name]
