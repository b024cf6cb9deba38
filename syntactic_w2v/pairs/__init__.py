"""Counted, re-iterable (word, context) pairs, from a corpus or from the user."""

from .pairs import Pairs
from .resolving import resolve_pairs as resolve_pairs
from .vocabulary import Vocabulary

__all__ = ["Pairs", "Vocabulary"]
