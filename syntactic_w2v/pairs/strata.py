"""Supplied pairs dealt into slices that each sample the whole, whatever order the rows came in.

Each block of rows is shuffled once. It is then split into *strata* by count: the rows of rank k have counts
above 2**(k-1) and up to 2**k. A slice takes an equal run of every stratum. The runs go round a stratum 2**k times,
or once for each slice if that is less, and each visit to a row gives that share of its repeats. So a count costs no
space, and its repeats fall in as many slices as they can.

Runs of thousands of blocks would be too short to read well from disk. So blocks form *groups*, each of which
reaches over all the rows, and a slice takes from one group.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tasks import in_threads
from . import _rows
from .rows import RowBlock
from .source import Bags, Sampling
from .spool import Spool
from .vocabulary import Vocabulary

_GROUP_BLOCKS = 128
_ROWS_TO_ESTIMATE = 1024  # From each stratum, for the share that survives subsampling.
_VISITS_PER_PAIR = 32  # A slice makes at most this many visits for each pair that it should hold.


class Strata(NamedTuple):
    """Shuffled rows, and for each group its strata, as rows of (start, length, rank)."""

    table: RowBlock
    groups: list[NDArray[np.int64]]


def stratify(block: Callable[[int], RowBlock], n_blocks: int, counted: bool, workers: int) -> Strata:
    """Shuffle and spool the blocks, which `block` makes anew at each call."""
    groups: list[list[tuple[int, int, int]]] = [[] for _ in range(math.ceil(n_blocks / _GROUP_BLOCKS))]
    shuffled = in_threads(lambda number: _shuffled(block(number), number), range(n_blocks), workers)
    with Spool(np.int32) as id_spool, Spool(np.float64) as count_spool:
        start = 0
        for number, ((ids, counts), lengths) in enumerate(shuffled):
            id_spool.append(ids)
            if counts is not None:
                count_spool.append(counts)
            for rank in np.flatnonzero(lengths).tolist():
                groups[number % len(groups)].append((start, lengths[rank], rank))
                start += lengths[rank]
        table = RowBlock(id_spool.values().reshape(-1, 2), count_spool.values() if counted else None)
    return Strata(table, [np.array(group, np.int64) for group in groups if group])


def _shuffled(block: RowBlock, seed: int) -> tuple[RowBlock, list[int]]:
    """The block in random order within rising rank, and how many rows each rank has."""
    ids, counts = block
    _rows.shuffle(ids, counts, seed)
    if counts is None:
        return block, [len(ids)]
    ranks = np.frexp(np.ceil(counts) - 1)[1].astype(np.uint8)
    order = np.argsort(ranks, kind="stable")
    return RowBlock(ids.take(order, axis=0), counts[order]), np.bincount(ranks).tolist()


class StratifiedStream:
    """The `Stream` of supplied pairs."""

    def __init__(self, strata: Strata, words: Vocabulary, contexts: Vocabulary, sampling: Sampling) -> None:
        self._strata, self._seed = strata, sampling.seed
        self._words = key_map(words, sampling.words, sampling.sample)
        self._contexts = key_map(contexts, sampling.contexts, sampling.sample)
        loads = [sum(self._load(*stratum) for stratum in group.tolist()) for group in strata.groups]
        sampling.check_epoch(sum(loads))
        sizes = [max(1, round(load / sampling.slice_size)) for load in loads]
        self.n_slices = sum(sizes)
        self._first_slices = np.cumsum([0, *sizes])

    def pairs(self, epoch: int, number: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        if not 0 <= number < self.n_slices:
            raise IndexError(f"There is no slice {number} among {self.n_slices}.")
        group = int(np.searchsorted(self._first_slices, number, side="right")) - 1
        first, end = self._first_slices[group : group + 2].tolist()
        return _rows.deal(
            *self._strata.table,
            self._strata.groups[group],
            number - first,
            end - first,
            self._words,
            self._contexts,
            self._seed,
            epoch,
        )

    def bags(self, epoch: int, number: int) -> Bags:
        raise ValueError("Supplied pairs do not say which words share a context position. Give a corpus.")

    def _load(self, start: int, length: int, rank: int) -> float:
        """About how many pairs a stratum gives in an epoch."""
        ids, counts = self._strata.table
        some = slice(start, start + min(length, _ROWS_TO_ESTIMATE))
        chances = self._words["keep"][ids[some, 0]] * self._contexts["keep"][ids[some, 1]].astype(np.float64)
        per_row = math.fsum((chances if counts is None else chances * counts[some]).tolist()) / len(chances)
        return length * max(per_row, 2**rank / _VISITS_PER_PAIR)


def key_map(ours: Vocabulary, theirs: Vocabulary, sample: float) -> np.ndarray:
    """For each of our keys, its id in a model's vocabulary and its chance to be kept, which is 0 without an id."""
    mapped = np.empty(len(ours), np.dtype([("id", np.int32), ("keep", np.float32)]))
    mapped["id"] = theirs.ids(ours.keys)
    mapped["keep"] = np.append(theirs.keep_probabilities(sample), 0)[mapped["id"]]
    return mapped
