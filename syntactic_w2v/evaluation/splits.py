"""Which word pairs are held out."""

import hashlib
import json
from collections.abc import Iterable, Sequence

import numpy as np

from ..arguments import finite_number, whole_number
from .space import fold_case


def pair_key(first: str, second: str) -> tuple[str, str]:
    """What two spellings of one pair have in common, whatever their order and case."""
    first, second = fold_case(first), fold_case(second)
    return (first, second) if first <= second else (second, first)


def held_out_pairs(
    keys: Sequence[tuple[str, str]], strata: Iterable[np.ndarray], test_size: float, seed: int
) -> np.ndarray:
    """A mask over `keys` that takes about `test_size` of each stratum. A pair keeps its first stratum's side.

    Pairs are ordered by a hash, not by a random generator, so a split is the same in every release and for
    any order of the pairs.
    """
    test_size, seed = finite_number("test_size", test_size, 0, 1), whole_number("seed", seed, 0)
    order = [hashlib.sha256(json.dumps([seed, *key]).encode()).digest() for key in keys]
    held_out, placed = np.zeros(len(keys), bool), np.zeros(len(keys), bool)
    for stratum in strata:
        wanted = max(round(test_size * len(stratum)) - int(held_out[stratum].sum()), 0)
        free = sorted(stratum[~placed[stratum]].tolist(), key=order.__getitem__)
        held_out[free[:wanted]] = True
        placed[stratum] = True
    return held_out
