"""The classifier behind every decision, once it has learned. network.h has its arithmetic."""

from dataclasses import dataclass

import numpy as np

from ...native.rows import padded_zeros
from ...native.simd import VARIANTS, chosen_variant
from ._network import check_network, run
from .keymap import KeyMap
from .strings import Keys

# As in job.h.
UNKNOWN, FIRST_ID = 1, 2
LABELLING_COLUMNS = ("label", "choices")
PARSING_COLUMNS = ("label", "left choices", "right choices", "left dependents", "right dependents")
REACH = 4
PLACES = """s0 s1 s2 s3 b0 b1 b2 b3 b4 s0.l s0.l2 s0.r s0.r2 s0.r.r s1.l s1.l2 s1.r s1.r2 b0.l b0.l2
    s0-1 s0+1 s1+1 b0.l-1 s0.l-1 state""".split()  # noqa: SIM905
DISTANCES = ("s0 to b0", "s1 to s0", "b0 to end")
N_MOVES = 4


@dataclass
class Network:
    """Labels or parses sequences of items. Items of one type share their keys, which are looked up once.

    Attributes:
        columns: In the order of an item's columns, each attribute's ids.
        features: Rows of place, column, first row and number of rows.
        choices: Lists of classes, which `choice_starts` cuts. A column of choices says which an item may get.
    """

    columns: dict[str, KeyMap]
    features: np.ndarray
    choice_starts: np.ndarray
    choices: np.ndarray
    rows: np.ndarray
    outputs: np.ndarray

    def __post_init__(self) -> None:
        check_network(self.features, self.choice_starts, self.choices, self.rows, self.outputs)
        aligned = padded_zeros(len(self.rows), self.rows[0].nbytes // 4).view(self.rows.dtype)
        aligned[:] = self.rows
        self.rows = aligned

    def check(self, n_classes: int) -> None:
        if len(self.outputs) != n_classes:
            raise ValueError("a network has the wrong number of classes")
        for name, mapping in self.columns.items():
            mapping.check(len(self.choice_starts) - 1 if name.endswith("choices") else 2**31)

    def table(self, keys: Keys) -> np.ndarray:
        """An item for each type."""
        table = np.full((len(self.columns), len(next(iter(keys.values())))), UNKNOWN, np.int32)
        for column, (name, mapping) in enumerate(self.columns.items()):
            if len(mapping.keys):
                table[column] = mapping.get(keys[name], UNKNOWN)
        return np.ascontiguousarray(table.T)

    def sure_labels(self, choice_keys: np.ndarray) -> np.ndarray:
        """For each key, the one class that its items can get, or -1 if there is a choice."""
        sure = np.where(np.diff(self.choice_starts) == 1, self.choices[self.choice_starts[:-1]], -1)
        return sure.take(self.columns["choices"].get(choice_keys, UNKNOWN))

    def label(self, keys: Keys, types: np.ndarray | None, offsets: np.ndarray) -> np.ndarray:
        """A class for each item. Without `types`, each item has keys of its own."""
        items = self.table(keys) if types is None else self.table(keys).take(types, axis=0)
        run(self, variant(), items, offsets[:-1], offsets[1:])
        return items[:, 0] - FIRST_ID

    def parse(self, keys: Keys, types: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each item's head, as in job.h, and its class, which for a root is negative."""
        items, heads = self.table(keys).take(types, axis=0), np.empty(len(types), np.int32)
        run(self, variant(), items, offsets[:-1], offsets[1:], heads)
        return heads, items[:, 0] - FIRST_ID


def variant() -> int:
    return VARIANTS.index(chosen_variant())
