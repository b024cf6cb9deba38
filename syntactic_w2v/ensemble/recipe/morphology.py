"""Base forms without a lemmatizer, from spelling and vectors alone, after Soricut and Och (2015).

A rule, such as "y" to "ies", is believed if many pairs of words follow it and the two words of a pair are alike in
meaning. That keeps "-s" and "un-", and rejects the "-t" of "car" and "cart".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...contexts.tokens import Rewrite
from ...native.arithmetic import blocks

_COMMON_WORDS = 20_000  # Rules are judged on these, whose vectors can be trusted.
_LONGEST_AFFIX = 4
_SHORTEST_STEM = {"suffix": 2, "prefix": 4}
_LEAST_PAIRS = 15
_LEAST_RULE_COSINE = 0.2  # The median of a rule's pairs, beyond that of the same words paired at random.
_LEAST_COSINE = 0.2  # Of a word with its base.
_COMMONNESS = 0.05  # What a base gains in cosine if its rule has e times the pairs.

_FAMILY = 3  # Words with one base. A name seldom has as many.
_TRUSTED = 100  # The count from which a word has its full say in what families are like.
_FAMILY_CHANCES = (0.3, 0.6)  # Below the first, a word is taken for a name, and above the second for none.


class _Rule(NamedTuple):
    """`new` replaces `old`, which is one letter or none. A prefix is spelled backwards."""

    old: str
    new: str


@dataclass(frozen=True)
class ToBase:
    """A `rewrite` that gives each key's base form, after the user's own `rewrite` if there is one."""

    bases: Mapping[str, str]
    first: Rewrite | None

    def __call__(self, key: str) -> str | None:
        written = key if self.first is None else self.first(key)
        return written and self.bases.get(written, written)


def base_rows(words: Sequence[str], unit: np.ndarray) -> np.ndarray:
    """The row of each word's base form, which is its own row if it has none.

    Args:
        words: The most frequent first.
        unit: Their centred vectors, of unit length.
    """
    bases, best = np.arange(len(words)), np.full(len(words), -np.inf)
    for affix, shortest in _SHORTEST_STEM.items():
        spelled = words if affix == "suffix" else [word[::-1] for word in words]
        rules = _believed(_pairs_by_rule(spelled[:_COMMON_WORDS], shortest), unit)
        for rule, pairs in _pairs_by_rule(spelled, shortest, rules).items():
            cosines = _cosines(unit, pairs)
            scores = cosines + _COMMONNESS * np.log(rules[rule])
            better = (cosines > _LEAST_COSINE) & (scores > best[pairs[:, 0]])
            rows = pairs[better, 0]
            bases[rows], best[rows] = pairs[better, 1], scores[better]
    # A base is shorter than its word, or as long and more frequent, so in this order it is settled first.
    for row in sorted(np.flatnonzero(best > -np.inf).tolist(), key=lambda row: len(words[row])):
        root = bases[bases[row]]
        # A chain of small steps can lead far, as from "carrier" by way of "carry" to "car".
        bases[row] = root if unit[row] @ unit[root] > _LEAST_COSINE else row
    return bases


def share_ordinary(bases: np.ndarray, unit: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """From 0 for a name to 1 for an ordinary word: how much each row is like those whose base has several forms.

    A linear regression on the vectors decides, so "went" counts as "walked" does, and "Paris" as "Nairobi".
    """
    in_family = np.bincount(bases)[bases] >= _FAMILY
    trust = np.minimum(counts / _TRUSTED, 1)
    gram, cross = np.eye(unit.shape[1] + 1), np.zeros(unit.shape[1] + 1)
    for block in blocks(len(unit)):
        features = np.pad(unit[block], [(0, 0), (0, 1)], constant_values=1)
        weighted = features.T * trust[block]
        gram += weighted @ features
        cross += weighted @ in_family[block]
    coefficients = np.linalg.solve(gram, cross).astype(np.float32)
    return np.interp(unit @ coefficients[:-1] + coefficients[-1], _FAMILY_CHANCES, (0, 1))


def _believed(pairs_by_rule: Mapping[_Rule, np.ndarray], unit: np.ndarray) -> dict[_Rule, int]:
    """The rules whose pairs are many and alike, each with its number of pairs."""

    def likeness(pairs: np.ndarray) -> float:
        # Rare words are all somewhat alike, so a rule that only they follow would pass without this comparison.
        mismatched = np.column_stack([pairs[:, 0], np.roll(pairs[:, 1], 1)])
        return float(np.median(_cosines(unit, pairs)) - np.median(_cosines(unit, mismatched)))

    return {
        rule: len(pairs)
        for rule, pairs in pairs_by_rule.items()
        if len(pairs) >= _LEAST_PAIRS and likeness(pairs) > _LEAST_RULE_COSINE
    }


def _pairs_by_rule(
    words: Sequence[str], shortest: int, rules: Iterable[_Rule] | None = None
) -> dict[_Rule, np.ndarray]:
    """For each of `rules`, or each that there is, the rows of the words that follow it and of their bases."""
    wanted = None if rules is None else set(rules)
    # Words with digits are numbers, codes or ids, and their last characters are no endings.
    lettered = [(row, word) for row, word in enumerate(words) if not any(map(str.isdigit, word))]
    by_stem = defaultdict(list)
    for row, word in lettered:
        by_stem[word].append((row, ""))
        by_stem[word[:-1]].append((row, word[-1:]))
    found = defaultdict(list)
    for row, word in lettered:
        for rule, base in _analyses(row, word, by_stem, shortest):
            if wanted is None or rule in wanted:
                found[rule].append((row, base))
    return {rule: np.array(pairs) for rule, pairs in found.items() if wanted or len(pairs) >= _LEAST_PAIRS}


def _analyses(
    row: int, word: str, by_stem: Mapping[str, list[tuple[int, str]]], shortest: int
) -> Iterator[tuple[_Rule, int]]:
    """Each rule that could have made `word`, with the row of the word that it would have started from."""
    for length in range(1, min(_LONGEST_AFFIX, len(word) - shortest) + 1):
        stem, new = word[:-length], word[-length:]
        for base, old in by_stem.get(stem, ()):
            if old != new[0] and (len(old) < length or base < row):
                yield _Rule(old, new), base
        if len(stem) > shortest and stem[-1] == stem[-2]:  # As in "stop" and "stopped".
            yield from ((_Rule("", new), base) for base, old in by_stem.get(stem[:-1], ()) if not old)


def _cosines(unit: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [np.vecdot(unit[pairs[block, 0]], unit[pairs[block, 1]]) for block in blocks(len(pairs))]
    )
