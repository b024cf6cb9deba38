"""Word pairs with human similarity scores."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..arguments import finite_number
from .splits import held_out_pairs, pair_key


class Judgement(NamedTuple):
    """How similar two words were judged to be."""

    first: str
    second: str
    score: float


class Judgements:
    """A word similarity set: `(word, word, score)` triples."""

    def __init__(self, triples: Iterable[Sequence[Any]], *, name: str = "similarity") -> None:
        self.name = name
        self._judgements = tuple(map(_judgement, triples))
        if not self._judgements:
            raise ValueError(f"There are no word pairs in {name}.")

    @property
    def fingerprint(self) -> str:
        """A hash of the pairs and their scores."""
        return hashlib.sha256(json.dumps(self._judgements).encode()).hexdigest()[:32]

    def split(self, test_size: float = 0.5, *, seed: int = 0) -> tuple["Judgements", "Judgements"]:
        """Training and test parts that share no word pair, in either order or any case."""
        keys: dict[tuple[str, str], int] = {}
        numbers = [keys.setdefault(pair_key(first, second), len(keys)) for first, second, _ in self]
        held_out = held_out_pairs(list(keys), [np.arange(len(keys))], test_size, seed)[numbers]
        return (
            Judgements(compress(self, ~held_out), name=f"{self.name} (train)"),
            Judgements(compress(self, held_out), name=f"{self.name} (test)"),
        )

    def __len__(self) -> int:
        return len(self._judgements)

    def __iter__(self) -> Iterator[Judgement]:
        return iter(self._judgements)

    def __getitem__(self, index: int) -> Judgement:
        return self._judgements[index]

    def __repr__(self) -> str:
        return f"<Judgements {self.name!r}: {len(self):,} word pairs>"


def _judgement(triple: Sequence[Any]) -> Judgement:
    if isinstance(triple, str) or len(triple) != 3 or not all(isinstance(word, str) for word in triple[:2]):
        raise ValueError(f"A judgement is two words and a score; got {triple!r}.")
    first, second, score = triple
    return Judgement(first, second, finite_number(f"The score of {first!r} and {second!r}", score))
