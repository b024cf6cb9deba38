"""GloVe: vectors whose dot products fit the logarithms of the counts."""

from .model import GloVe

__all__ = ["GloVe"]
