"""The distribution that negatives are drawn from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...native._tables import alias_table


class NoiseTables(NamedTuple):
    """Alias tables that draw a group of contexts, and then a context: group g's begin at `starts[g]`."""

    groups: NDArray[np.uint32]
    contexts: NDArray[np.uint32]
    starts: NDArray[np.int64]


def noise_masses(weights: NDArray[np.float64], exponent: float) -> NDArray[np.float64]:
    """Each context's chance, in proportion to its weight to the `exponent`. One never seen has none."""
    seen = weights > 0
    logs = exponent * np.log(weights[seen])
    masses = np.zeros(len(weights))
    masses[seen] = np.exp(logs - logs.max())
    return masses / masses.sum()


def noise_tables(masses: NDArray[np.float64], groups: NDArray[np.uint8], blocks: int) -> NoiseTables:
    members = [np.flatnonzero((groups == group) & (masses > 0)) for group in range(blocks)]
    filled = np.flatnonzero([len(ids) for ids in members])
    return NoiseTables(
        alias_table(np.bincount(groups, masses)[filled].astype(float), filled),
        np.concatenate([alias_table(masses[members[group]], members[group]) for group in filled]),
        np.cumsum([0, *map(len, members)], dtype=np.int64),
    )
