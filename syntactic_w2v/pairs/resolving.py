"""Pairs from a word2vec model's arguments."""

from typing import Any

from .options import PairOptions
from .pairs import Pairs, make_pairs


def resolve_pairs(corpus: Any, pairs: Any, **options: Any) -> Pairs:
    """`make_pairs` from keywords."""
    size = options.pop("max_vocab_size", None)
    options["max_final_vocab"] = options.get("max_final_vocab") or size
    return make_pairs(corpus, PairOptions(**options), pairs=pairs)
