"""What a user asks to be trained. Whatever is left open comes from the network's recipe."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from grasp_core.files import AnyCase, Model
from grasp_perception.learned.snapshot import STRIDE_PX, Channels

Side = Annotated[int, Field(ge=2 * STRIDE_PX, le=1024, multiple_of=STRIDE_PX)]


class Settings(Model):
    """A run resumes only under the settings that it began with."""

    network: Annotated[str, AnyCase]
    folders: tuple[Path, ...] = Field(min_length=1)
    shares: tuple[PositiveFloat, ...] = ()  # of each folder; by default, as the root of its size
    size: Annotated[Literal["compact", "paper"] | None, AnyCase] = None
    channels: Annotated[Channels | None, AnyCase] = None
    options: dict[str, str] = Field(default_factory=dict)
    init: str = "imagenet"  # or "scratch", "shipped", or an ONNX file
    epochs: PositiveInt | None = None
    epoch_size: PositiveInt | None = None  # crops; by default, one for each image
    batch: int | None = Field(default=None, ge=4, le=4096)
    sides: tuple[Side, ...] = ()
    rate: PositiveFloat | None = None
    split: Annotated[Literal["image", "object"] | None, AnyCase] = None
    fold: int | None = Field(default=None, ge=0, lt=5)  # held out of everything
    validation: bool = True
    half: bool = True  # bfloat16, where the hardware has it
    seed: int = Field(default=0, ge=0, lt=2**32)
