"""The default size of the schedule, which comes from the data and never from the workers.

While a row trains in one cell it meets only that cell's share of the other side, and drifts towards it. The share
must therefore be a fair sample, or the stay short.
"""

import math

_LEAST_GROUP = 256
_PAIRS_PER_KEY = 64
_SMALLEST_CHUNK, _LARGEST_CHUNK = 1 << 11, 1 << 22


def default_blocks(n_pairs: float, n_words: int, n_contexts: int) -> int:
    """P for an epoch of `n_pairs`: 2 from 262,144 pairs, doubling with each fourfold, up to 64."""
    side = min(math.isqrt(int(n_pairs) >> 16), min(n_words, n_contexts) // _LEAST_GROUP, 64)
    return 1 << (max(side, 1).bit_length() - 1)


def default_chunk_size(n_pairs: float, n_words: int, n_contexts: int, blocks: int) -> int:
    """A quarter of an epoch at most, and few enough pairs to keep each stay in a cell short."""
    short = _PAIRS_PER_KEY * min(n_words, n_contexts) if blocks > 1 else _LARGEST_CHUNK
    return max(min(int(n_pairs) // 4, short, _LARGEST_CHUNK), _SMALLEST_CHUNK)
