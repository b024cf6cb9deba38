"""Counted, re-iterable (word, context) pairs, from a corpus or from the user."""

from .options import KEY_OPTIONS as KEY_OPTIONS
from .options import PairKeywords as PairKeywords
from .options import PairOptions as PairOptions
from .pairs import Pairs
from .pairs import PairsLike as PairsLike
from .pairs import make_pairs as make_pairs
from .source import NoPairsError as NoPairsError
from .vocabulary import Vocabulary

__all__ = ["Pairs", "Vocabulary"]
