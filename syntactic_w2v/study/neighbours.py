"""The nearest words to a few probes, in each model."""

from typing import Any

import numpy as np

from ..evaluation import Analogies
from ..evaluation.space import Space, dense, find_words

_PROBES, _NEIGHBOURS, _BLOCK = 8, 6, 16_384


def choose_probes(keys: list[str], analogies: Analogies) -> list[str]:
    """The most frequent answer of some of the categories, and then words from across the frequencies."""
    coded = analogies._coded
    rows = find_words(keys, coded.words, case_insensitive=True)[0][coded.quadruples[:, 3]]
    answers = [
        rows[(coded.categories == number) & (rows >= 0)] for number in range(len(analogies.categories))
    ]
    frequent = list(dict.fromkeys(int(each.min()) for each in answers if len(each)))
    spread = np.geomspace(1 + len(keys) // 200, 1 + len(keys) // 2, _PROBES).astype(int) - 1
    chosen = dict.fromkeys([*frequent[:: max(1, round(len(frequent) / _PROBES))], *spread.tolist()])
    return [keys[row] for row in chosen][:_PROBES]


def nearest_words(vectors: Any, probes: list[str], case_insensitive: bool) -> dict[str, list[str]]:
    """Each probe's neighbours by cosine, nearest first. A probe that has no vector has none."""
    space = Space.of(vectors)
    rows = find_words(space.keys, probes, case_insensitive)[0]
    queries = space.unit(np.maximum(rows, 0))
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(space.keys), _BLOCK))
    cosines = np.vstack([dense(space.unit(block) @ queries.T) for block in blocks])
    neighbours = {}
    for probe, row, column in zip(probes, rows, cosines.T, strict=True):
        best = np.argsort(-column, kind="stable")[: _NEIGHBOURS + 1 if row >= 0 else 0]
        neighbours[probe] = [space.keys[other] for other in best if other != row][:_NEIGHBOURS]
    return neighbours
