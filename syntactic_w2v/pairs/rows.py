"""Supplied pairs as they were given: strings turned to integers, and nothing yet dropped."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _rows
from .spool import Spool

BLOCK_ROWS = 1 << 19
MOST_PAIRS = 2**53  # Up to here, float64 counts exactly.


class RowBlock(NamedTuple):
    """Rows of (word id, context id), and their counts, or None where all are 1."""

    ids: NDArray[np.int32]
    counts: NDArray[np.float64] | None


@dataclass(frozen=True)
class SuppliedRows:
    """Every row whose count is not 0, mapped from a spool, and each key's summed count."""

    table: RowBlock
    word_keys: list[str]
    context_keys: list[str]
    word_totals: NDArray[np.float64]
    context_totals: NDArray[np.float64]

    @property
    def n_blocks(self) -> int:
        return -(-len(self.table.ids) // BLOCK_ROWS)

    def block(self, number: int) -> RowBlock:
        """Blocks are cut by row number alone, so that they do not depend on how the rows arrived."""
        rows = slice(number * BLOCK_ROWS, (number + 1) * BLOCK_ROWS)
        ids, counts = self.table
        return RowBlock(ids[rows], None if counts is None else counts[rows])


def spool_rows(blocks: Iterable[RowBlock], word_keys: list[str], context_keys: list[str]) -> SuppliedRows:
    """Read `blocks`, of any sizes, once. The lists of keys may grow meanwhile."""
    word_totals, context_totals = np.zeros(0), np.zeros(0)
    with Spool(np.int32) as id_spool, Spool(np.float64) as count_spool:
        for ids, counts in map(_without_zeros, blocks):
            word_totals = _with_room(word_totals, len(word_keys))
            context_totals = _with_room(context_totals, len(context_keys))
            _rows.tally(ids, counts, word_totals, context_totals)
            if counts is not None:
                _fill_with_ones(count_spool, len(id_spool) // 2)
                count_spool.append(counts)
            id_spool.append(ids)
        if len(count_spool):
            _fill_with_ones(count_spool, len(id_spool) // 2)
        table = RowBlock(id_spool.values().reshape(-1, 2), count_spool.values() if len(count_spool) else None)
    if word_totals.sum() > MOST_PAIRS:
        raise ValueError(
            f"The counts add up to {word_totals.sum():.3g}, and the limit is {MOST_PAIRS:.3g}. Scale them down."
        )
    return SuppliedRows(
        table,
        word_keys,
        context_keys,
        _with_room(word_totals, len(word_keys))[: len(word_keys)],
        _with_room(context_totals, len(context_keys))[: len(context_keys)],
    )


def _without_zeros(block: RowBlock) -> RowBlock:
    ids, counts = block
    if counts is None:
        return block
    if not counts.all():
        ids, counts = ids[counts > 0], counts[counts > 0]
    return RowBlock(ids, None if (counts == 1).all() else counts)


def _with_room(totals: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    return totals if len(totals) >= size else np.pad(totals, (0, 2 * size - len(totals)))


def _fill_with_ones(spool: Spool, length: int) -> None:
    while len(spool) < length:
        spool.append(np.ones(min(length - len(spool), BLOCK_ROWS)))
