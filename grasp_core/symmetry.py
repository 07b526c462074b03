"""The turns that leave an object looking the same."""

import re
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, RootModel, field_validator, model_validator
from scipy.spatial.transform import Rotation

from grasp_core.pose import Array

_FORM = re.compile(r"none|([xyz])([2-8]?)(?: (?!\1)([xyz])2)?")


class Symmetry(RootModel[str]):
    """`none`, `z` for any turn about z, or `z6` for sixths of a turn. A half turn about another
    axis may follow: a tube is `z x2`. The axes pass through the centre of mass."""

    model_config = ConfigDict(frozen=True)

    @field_validator("root", mode="before")
    @classmethod
    def _tidy(cls, text: Any) -> Any:
        return " ".join(re.findall(r"[^\s,;+]+", text.lower())) if isinstance(text, str) else text

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if not _FORM.fullmatch(self.root):
            raise ValueError(
                "a symmetry is none, an axis such as z for any turn about it, or z2 to z8 for so "
                "many steps; a half turn about another axis may follow, as in 'z x2'"
            )
        return self

    @cached_property
    def _terms(self) -> tuple[str, ...]:
        """The axis, the number of steps about it, and the axis of the half turn."""
        match = _FORM.fullmatch(self.root)
        assert match
        return match.groups("")

    @property
    def round_axis(self) -> int | None:
        """The index of the axis about which any turn is alike."""
        axis, steps, _ = self._terms
        return "xyz".index(axis) if axis and not steps else None

    @cached_property
    def turns(self) -> Array:
        """(n, 3, 3): the separate rotations, beginning with none at all."""
        axis, steps, flip = self._terms
        angles = np.linspace(0, 2 * np.pi, int(steps or 1), endpoint=False)
        turns = Rotation.from_euler(axis or "z", angles[:, None]).as_matrix()
        if flip:
            return np.vstack([turns, turns @ Rotation.from_euler(flip, np.pi).as_matrix()])
        return turns
