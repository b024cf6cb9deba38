"""Tables from 64-bit keys to small numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ._keys import KeyTable, combined
from .strings import numbered


@dataclass(frozen=True)
class KeyMap:
    """`values[i]` for `keys[i]`."""

    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray) -> "KeyMap":
        return cls(keys.astype(np.uint64), values.astype(np.int32))

    @classmethod
    def by_vote(cls, keys: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> "KeyMap":
        """Each key's value with the most weight. Of equals, the first wins."""
        pairs, firsts = numbered(joint_keys(keys, values))
        best_first = firsts[np.argsort(-np.bincount(pairs, weights), kind="stable")]
        winners = best_first[numbered(keys[best_first])[1]]
        return cls.of(keys[winners], values[winners])

    def check(self, n_values: int) -> None:
        if (
            self.values.dtype != np.int32
            or not self.values.shape == self._table.firsts.shape == self.keys.shape
        ):
            raise ValueError("a table's values do not fit its keys")
        if self.values.min(initial=0) < 0 or self.values.max(initial=-1) >= n_values:
            raise ValueError("a table has a value out of range")

    def get(self, keys: np.ndarray, default: int) -> np.ndarray:
        return self._table.find(keys.astype(np.uint64, copy=False), self.values, default)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable(self.keys)


def joint_keys(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A key for each pair."""
    return combined(keys.astype(np.uint64, copy=False), others.astype(np.int64, copy=False))
