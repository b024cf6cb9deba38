"""Rows from Python objects: arrays of ids, and iterables of strings."""

import os
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..progress import progress_bar
from .rows import BLOCK_ROWS, MOST_PAIRS, RowBlock, SuppliedRows, spool_rows

_ITEMS_AT_ONCE = 1 << 16
_MOST_KEYS = 2**31 - 1


def rows_from_arrays(
    words: ArrayLike,
    contexts: ArrayLike,
    counts: ArrayLike | None,
    word_keys: Iterable[str] | None,
    context_keys: Iterable[str] | None,
) -> SuppliedRows:
    """Copy the arrays, block by block, so that they may be mapped files and may change afterwards."""
    word_side, context_side = _Ids("word", words, word_keys), _Ids("context", contexts, context_keys)
    lengths = {"words": len(word_side.ids), "contexts": len(context_side.ids)}
    if counts is not None:
        counts = _column("counts", counts, "iuf", "numbers")
        lengths["counts"] = len(counts)
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{length:,} {name}" for name, length in lengths.items())
        raise ValueError(f"The arrays must be of one length; got {found}.")

    def block(start: int) -> RowBlock:
        rows = slice(start, start + BLOCK_ROWS)
        ids = np.stack([word_side.numbered(rows), context_side.numbered(rows)], axis=1)
        return RowBlock(ids, None if counts is None else _checked_counts(np.asarray(counts)[rows], start))

    return spool_rows(map(block, range(0, lengths["words"], BLOCK_ROWS)), word_side.keys, context_side.keys)


class _Ids:
    """One side's ids, and their keys. Without keys, each id that occurs stands for itself."""

    def __init__(self, side: str, ids: ArrayLike, keys: Iterable[str] | None) -> None:
        self.ids = _column(f"{side}s", ids, "iu", "integer ids (for strings, use Pairs.from_iterable)")
        self._occurring = None
        if keys is None:
            self._check_range(side, 2**63, "ids cannot be negative")
            starts = range(0, len(self.ids), 16 * BLOCK_ROWS)
            found = [np.unique(self.ids[start : start + 16 * BLOCK_ROWS]) for start in starts]
            self._occurring = np.unique(np.concatenate(found))
            self.keys = [str(value) for value in self._occurring.tolist()]
        else:
            self.keys = _checked_keys(f"{side}_keys", keys)
            self._check_range(
                side, min(len(self.keys), _MOST_KEYS), f"there are {len(self.keys):,} {side}_keys"
            )

    def numbered(self, rows: slice) -> NDArray[np.int32]:
        ids = self.ids[rows]
        return (ids if self._occurring is None else np.searchsorted(self._occurring, ids)).astype(np.int32)

    def _check_range(self, side: str, end: int, reason: str) -> None:
        for extreme in (self.ids.min(), self.ids.max()):
            if not 0 <= int(extreme) < end:
                place = int(np.argmax(self.ids == extreme))
                raise ValueError(f"{side}s[{place}] is {extreme}, which is out of range: {reason}.")


def _column(name: str, values: ArrayLike, kinds: str, meant: str) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a one-dimensional array; got shape {array.shape}.")
    if not len(array):
        raise ValueError(f"There are no pairs: {name} is empty.")
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {meant}; got dtype {array.dtype}.")
    return array


def _checked_keys(name: str, given: Iterable[str]) -> list[str]:
    if isinstance(given, str | Mapping | set | frozenset):
        raise TypeError(f"{name} must list the keys in the order of their ids; got a {type(given).__name__}.")
    keys = list(given)
    for place, key in enumerate(keys):
        if not isinstance(key, str) or not key:
            raise (ValueError if isinstance(key, str) else TypeError)(
                f"{name}[{place}] must be a string that is not empty; got {reprlib.repr(key)}."
            )
    if len(set(keys)) < len(keys):
        [(key, times)] = Counter(keys).most_common(1)
        raise ValueError(f"{name} has {key!r} {times} times. Give each key one id.")
    return [str(key) for key in keys]


def _checked_counts(counts: ArrayLike, first_row: int) -> NDArray[np.float64]:
    values = np.ascontiguousarray(counts, np.float64)
    wrong = np.flatnonzero(~((values >= 0) & (values <= MOST_PAIRS)))
    if len(wrong):
        raise ValueError(
            f"The count of pair {first_row + wrong[0]} must be from 0 to {MOST_PAIRS:.3g}; got {values[wrong[0]]}."
        )
    return values


def rows_from_iterable(pairs: Iterable[Sequence[Any]], progress: bool | None) -> SuppliedRows:
    """Read (word, context) or (word, context, count) items, or a mapping from pairs to counts, once."""
    if isinstance(pairs, str | bytes | os.PathLike):
        raise TypeError("Give an iterable of (word, context) pairs. To read a file, use Pairs.from_file.")
    if isinstance(pairs, Mapping):
        pairs = ((*pair, count) if isinstance(pair, tuple) else pair for pair, count in pairs.items())
    words, contexts = Numbering(), Numbering()
    with progress_bar("Reading pairs", None, "pairs", progress) as bar:
        return spool_rows(_blocks(iter(pairs), words, contexts, bar), words.in_order, contexts.in_order)


class Numbering(dict[str, int]):
    """Gives each new key the next id."""

    def __init__(self) -> None:
        self.in_order: list[str] = []

    def ids(self, keys: list[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))

    def __missing__(self, key: object) -> int:
        if not isinstance(key, str) or not key:
            raise TypeError
        self[key] = len(self.in_order)
        self.in_order.append(str(key))
        return self[key]


def _blocks(items: Iterator[Any], words: Numbering, contexts: Numbering, bar: Any) -> Iterator[RowBlock]:
    done = 0
    while True:
        ids: list[int] = []
        counts: list[float] = []
        # Each item is used as it arrives, since a generator may yield one list again and again.
        for item in islice(items, _ITEMS_AT_ONCE):
            try:
                if type(item) is not tuple and isinstance(item, str | set | frozenset | Mapping):
                    raise TypeError
                row: Any = item if len(item) == 3 else (*item, 1)
                word, context, count = row
                if type(count) is not int and (isinstance(count, bool) or not isinstance(count, Real)):
                    raise TypeError
                ids += words[word], contexts[context]
                counts.append(float(count))
            except (TypeError, ValueError, OverflowError):
                raise TypeError(
                    f"Pair {done + len(counts)} is {reprlib.repr(item)}. Each must be (word, context) or "
                    "(word, context, count): two strings that are not empty, and a number."
                ) from None
        if not counts:
            break
        yield RowBlock(np.array(ids, np.int32).reshape(-1, 2), _checked_counts(counts, done))
        done += len(counts)
        bar.update(len(counts))
    if not done:
        raise ValueError(
            "There are no pairs: the iterable gave nothing. If it is a generator that was already used, make it again."
        )
