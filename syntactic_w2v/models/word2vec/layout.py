"""Where each word and context lies in the schedule's grid, and what the kernel must know of each cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...native._tables import balanced_groups
from ...pairs.vocabulary import Vocabulary
from .noise import NoiseTables, noise_masses, noise_tables


class Layout(NamedTuple):
    rows: NDArray[np.uint8]
    columns: NDArray[np.uint8]
    noise: NoiseTables


def lay_out(words: Vocabulary, contexts: Vocabulary, sample: float, exponent: float, blocks: int) -> Layout:
    kept = [side.weights * side.keep_probabilities(sample) for side in (words, contexts)]
    rows, columns = (balanced_groups(weights, blocks) for weights in kept)
    masses = noise_masses(contexts.weights, exponent)
    return Layout(rows, columns, noise_tables(masses, columns, blocks))
