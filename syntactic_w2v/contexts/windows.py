"""Contexts of neighbouring words."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..arguments import one_of, whole_number
from ._windows import window
from .arcs import ArcTable
from .column import Column
from .limits import MAX_REACH
from .passage import Mask, Passage
from .rules import Rule, as_bytes

DEFAULT_SIZE, DEFAULT_WEIGHTING = 5, "dynamic"

_WEIGHTINGS = {
    "uniform": lambda distance, size: np.ones(size),
    "dynamic": lambda distance, size: (size - distance + 1) / size,
    "harmonic": lambda distance, size: 1 / distance,
}


@dataclass(frozen=True)
class Window(Rule):
    """Up to `size` kept words on the chosen sides. A size or weighting of None is left to the model."""

    name: str
    size: int | None
    weighting: str | None
    left: bool = True
    right: bool = True
    needs_trees = False

    def __post_init__(self) -> None:
        check_window(self.size, self.weighting)

    def __str__(self) -> str:
        if self.size is None:
            return self.name if self.weighting is None else f"{self.name}(weighting={self.weighting})"
        return f"{self.name}({self.size}{'' if self.weighting is None else f', {self.weighting}'})"

    def with_defaults(self, size: int | None, weighting: str | None) -> "Window":
        return replace(self, size=self.size or size, weighting=self.weighting or weighting)

    @cached_property
    def profile(self) -> NDArray[np.float64]:
        """The weight of each distance from 1."""
        size = self.size or DEFAULT_SIZE
        return _WEIGHTINGS[self.weighting or DEFAULT_WEIGHTING](np.arange(1, size + 1), size)

    @property
    def density(self) -> float:
        return len(self.profile) * (self.left + self.right)

    def arcs(self, passage: Passage, mask: Mask, draws: NDArray[np.float64] | None = None) -> ArcTable:
        """With `draws`, only the arcs that weigh more than their context's draw, and without weights."""
        if draws is None and self.weighting == "uniform":
            draws = np.zeros(passage.n_words)
        kept, offsets = as_bytes(mask.kept), passage.span.offsets
        words, contexts, weights = window(kept, offsets, self.profile, self.left, self.right, draws)
        return ArcTable(words, contexts, None, weights)

    def labels(self, passage: Passage, mask: Mask, arcs: ArcTable) -> Column:
        """How many kept words away the context is: -1 for the one before, +1 for the one after."""
        reach = min(len(self.profile), passage.n_words)
        place = np.cumsum(mask.kept, dtype=np.int32)
        ids = (place + reach).take(arcs.contexts)
        ids -= place.take(arcs.words)
        return Column(ids, [f"{offset:+}" for offset in range(-reach, reach + 1)])


def check_window(size: int | None, weighting: str | None) -> None:
    if size is not None:
        whole_number("The size of a window", size, 1, MAX_REACH)
    if weighting is not None:
        one_of("weighting", weighting, _WEIGHTINGS)
