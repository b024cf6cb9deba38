"""Pairs as plain Python values."""

from collections import Counter

import numpy as np


def rows_of(pairs):
    """Each (word, context, weight), in order."""
    parts = map(pairs.source.weighted, range(pairs.source.n_slices))
    weights = np.concatenate([np.ones(len(words)) if each is None else each for words, _, each in parts])
    return [(*pair, weight) for pair, weight in zip(pairs, weights.tolist(), strict=True)]


def cells_of(pairs, **options):
    """The matrix of counts, by (word, context)."""
    matrix = pairs.counts(**options).tocoo()
    cells = zip(*matrix.coords, matrix.data.tolist(), strict=True)
    return {(pairs.words.keys[row], pairs.contexts.keys[column]): value for row, column, value in cells}


def summed(rows):
    totals = Counter()
    for word, context, weight in rows:
        totals[word, context] += weight
    return dict(totals)
