"""The processes that train together under torchrun, or the one that trains alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

_MIN_SHARDS = 2


@dataclass(frozen=True)
class Team:
    rank: int
    size: int
    device: torch.device

    @property
    def shards(self) -> int:
        """The parts of a batch, each normalised by itself. One process takes two in turn, and so
        computes just what two processes do."""
        return max(_MIN_SHARDS, self.size)

    @property
    def own_shards(self) -> range:
        return range(self.rank, self.shards, self.size)

    @property
    def has_bfloat16(self) -> bool:
        if self.device.type == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)

    def total(self, tensor: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor


@contextmanager
def join() -> Iterator[Team]:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))))
    if not distributed.is_torchelastic_launched():
        yield Team(0, 1, device)
        return
    distributed.init_process_group(distributed.get_default_backend_for_device(device))
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size(), device)
    finally:
        distributed.destroy_process_group()
