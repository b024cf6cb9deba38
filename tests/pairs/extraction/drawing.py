"""Reading a stream back as strings."""

from collections import Counter

import numpy as np

from syntactic_w2v.pairs.source import Sampling


def stream_of(pairs, sample=0.0, seed=1, slice_size=250_000):
    return pairs.source.stream(Sampling(pairs.words, pairs.contexts, sample, seed, slice_size))


def epoch_of(stream, epoch=0):
    """An epoch's word ids and context ids, as two rows."""
    return np.hstack([stream.pairs(epoch, part) for part in range(stream.n_slices)])


def spelled(ids, words, contexts):
    """How often each pair of strings occurs in two rows of ids."""
    codes, counts = np.unique(ids[0].astype(np.int64) << 32 | ids[1], return_counts=True)
    found = zip(codes.tolist(), counts.tolist(), strict=True)
    return Counter({(words.keys[code >> 32], contexts.keys[code & 0xFFFFFFFF]): n for code, n in found})
