"""What the training loop needs of a network."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor, nn

from grasp_core.files import Model
from grasp_core.pose import Array
from grasp_learning.data.example import Example, Labels
from grasp_learning.data.feed import Cropper, Feed, preload
from grasp_learning.data.rectangle_crops import RectangleCrops
from grasp_learning.evaluation.grasps import accuracy
from grasp_learning.evaluation.scoring import answer
from grasp_perception.learned.snapshot import PLANES, Channels
from grasp_perception.learned.weights import Design, Network


@dataclass(frozen=True)
class Recipe:
    """How a network of one size is trained, unless the user says otherwise."""

    channels: Channels
    sides: tuple[int, ...]  # of the crops, in pixels; each step draws one
    epochs: int = 30
    batch: int = 16
    rate: float = 2e-3
    schedule: Literal["cosine", "halving"] = "cosine"  # halving: every 20 epochs
    optimizer: Literal["muon", "adam"] = "muon"
    crops_per_file: int = 1  # in an epoch
    options: Mapping[str, object] = field(default_factory=dict)


class Net(nn.Module, ABC):
    """Takes (n, planes, rows, columns), and gives what its detector decodes."""

    recipes: ClassVar[dict[str, Recipe]]  # by size
    Options: ClassVar[type[Model]]  # the paper's ablations
    cropper: ClassVar[Cropper] = RectangleCrops()
    labels: ClassVar[Labels] = "grasps"
    fixed_side: ClassVar[bool] = False
    scored_crops: ClassVar[int] = 400

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.compact = design.size == "compact"
        self.planes = len(PLANES[design.channels])

    @classmethod
    def learnt_from(cls, examples: Sequence[Example], earlier: Design) -> dict[str, Any]:
        """The fields of its design that come from the labels, given those of weights to tune."""
        return {}

    @abstractmethod
    def losses(self, output: Tensor, crops: Sequence[Any]) -> dict[str, Tensor]:
        """The weighted parts, whose sum is minimised."""

    def score(self, examples: Sequence[Example]) -> float:
        """What a run watches its progress by, from 0 to 1."""
        return accuracy(answer(self.as_network(), examples, views=1))

    def on_crops(self, examples: Sequence[Example]) -> tuple[Tensor, list[Any]]:
        """Its output for some training crops of the images, always the same ones, and those."""
        loaded, channels = preload(examples, self.cropper), self.design.channels
        sides = self.recipes[self.design.size].sides
        feed = Feed([examples], [1], loaded, self.cropper, channels, sides, self.scored_crops, 0)
        images, crops = feed[0, 0]
        return torch.from_numpy(self.as_network().run(images)), crops

    def attended(self) -> list[nn.Module]:
        """The layers whose output Grad-CAM weighs, for the planar networks."""
        return []

    def as_network(self) -> Network:
        """As the detectors use one from its ONNX file. It leaves this one in evaluation mode."""
        device = next(self.eval().parameters()).device

        @torch.no_grad()
        def run(batch: Array) -> Array:
            return self(torch.from_numpy(batch).to(device)).cpu().numpy()

        return Network(self.design, run)

    def imagenet(self) -> tuple[str, Mapping[str, str]] | None:
        """The backbone that it can start from, and that one's name for each of its own modules."""
        return None
