"""The default size of the schedule, which comes from the data and never from the workers."""

import math


def default_blocks(n_pairs: float, n_words: int, n_contexts: int) -> int:
    """P for an epoch of `n_pairs`: 2 from 262,144 pairs, doubling with each fourfold, up to 64."""
    side = math.isqrt(int(n_pairs) >> 16)
    return 1 << (max(min(side, n_words, n_contexts, 64), 1).bit_length() - 1)
