"""Where each word and context lies in the schedule's grid, and what the kernel must know of each cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...native._tables import balanced_groups
from ...pairs.vocabulary import Vocabulary
from .noise import NoiseTables, noise_masses, noise_tables


class Layout(NamedTuple):
    """`peaks` has, for each cell, the largest share that one key has of its words, contexts or negatives."""

    rows: NDArray[np.uint8]
    columns: NDArray[np.uint8]
    noise: NoiseTables
    peaks: NDArray[np.float64]


def lay_out(words: Vocabulary, contexts: Vocabulary, sample: float, exponent: float, blocks: int) -> Layout:
    kept = [side.weights * side.keep_probabilities(sample) for side in (words, contexts)]
    rows, columns = (balanced_groups(weights, blocks) for weights in kept)
    masses = noise_masses(contexts.weights, exponent)
    in_columns = np.maximum(largest_shares(kept[1], columns, blocks), largest_shares(masses, columns, blocks))
    peaks = np.maximum.outer(largest_shares(kept[0], rows, blocks), in_columns)
    return Layout(rows, columns, noise_tables(masses, columns, blocks), peaks)


def largest_shares(
    weights: NDArray[np.float64], groups: NDArray[np.uint8], blocks: int
) -> NDArray[np.float64]:
    """The share of each group's weight that its heaviest member has, or 0 for a group without any."""
    largest, totals = np.zeros(blocks), np.bincount(groups, weights, blocks)
    np.maximum.at(largest, groups, weights)
    return np.divide(largest, totals, out=largest, where=totals > 0)
