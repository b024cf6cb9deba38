"""A lemma is its form, perhaps in lower case, with another ending. The most specific evidence says which."""

from dataclasses import dataclass

import numpy as np

from .keymap import KeyMap, joint_keys
from .strings import Keys, StringColumn, Strings, numbered

_LONGEST_SUFFIX = 6


@dataclass(frozen=True)
class Lemmatizer:
    """Rule i cuts `cuts[i]` characters from the end and adds `endings[i]`. Rule 0 changes nothing."""

    lowers: KeyMap
    rules: KeyMap
    cuts: np.ndarray
    endings: Strings

    @classmethod
    def learn(cls, forms: Strings, keys: Keys, types: np.ndarray, lemmas: StringColumn) -> "Lemmatizer":
        """From the `forms` and `keys` of tagged types, and each word's type and lemma."""
        numbers, firsts = numbered(joint_keys(types, lemmas.ids))
        counts, types = np.bincount(numbers), types[firsts]
        forms, keys = forms[types], {name: values[types] for name, values in keys.items()}
        known: dict[tuple[int, str], int] = {(0, ""): 0}
        rules, lowers, is_cased = np.zeros((3, len(types)), np.int64)
        spellings = forms.tolist(), forms.lower().tolist(), lemmas.table[lemmas.ids[firsts]].tolist()
        for i, (form, lower, lemma) in enumerate(zip(*spellings, strict=True)):
            kept = _n_shared(form, lemma)
            if form != lower:
                kept_lower, is_cased[i] = _n_shared(lower, lemma), True
                lowers[i], kept = kept_lower > kept, max(kept, kept_lower)
            rules[i] = known.setdefault((len(form) - kept, lemma[kept:]), len(known))
        cuts = np.array([cut for cut, _ in known])

        def vote(
            evidence: list[tuple[np.ndarray, int | None]], values: np.ndarray, voters: np.ndarray
        ) -> KeyMap:
            """Words vote on their own forms, and types on anything more general."""
            votes = []
            for level, (each, reach) in enumerate(evidence):
                chosen = voters if reach is None else voters & (cuts[rules] <= reach)
                weights = counts if reach is None else np.ones_like(counts)
                votes.append((each[chosen] + np.uint64(level), values[chosen], weights[chosen]))
            return KeyMap.by_vote(*map(np.concatenate, zip(*votes, strict=True)))

        return cls(
            vote(_case_evidence(keys), lowers, is_cased > 0),
            vote(_ending_evidence(keys), rules, np.ones(len(types), bool)),
            cuts,
            Strings.of([ending for _, ending in known]),
        )

    def check(self) -> None:
        self.lowers.check(2)
        self.rules.check(len(self.cuts))
        self.endings.check()
        if self.cuts.shape != (len(self.endings),) or self.cuts.min() < 0:
            raise ValueError("the lemmas' rules do not fit")

    def lemmas(self, forms: Strings, keys: Keys) -> Strings:
        lowers, rules = _first(self.lowers, _case_evidence(keys)), _first(self.rules, _ending_evidence(keys))
        cuts, added = self.cuts[rules], self.endings.sizes[rules]
        rules[(cuts > forms.sizes) | (cuts == forms.sizes + added)] = 0  # No lemma is empty.
        starts = forms.starts + lowers * np.int64(len(forms.codes))
        stems = Strings(
            np.append(forms.codes, forms.lower().codes), starts, starts + forms.sizes - self.cuts[rules]
        )
        return stems.followed_by(self.endings[rules])


def _n_shared(form: str, lemma: str) -> int:
    """The length of their common start."""
    n = min(len(form), len(lemma))
    return n if form[:n] == lemma[:n] else next(i for i in range(n) if form[i] != lemma[i])


def _case_evidence(keys: Keys) -> list[tuple[np.ndarray, int | None]]:
    """Keys, from the most specific. Each has the most that a rule may cut to be known by it, or None for any."""
    return [
        (joint_keys(keys["form"], keys["tag"]), None),
        (joint_keys(keys["shape"], keys["tag"]), _LONGEST_SUFFIX),
        (keys["upos"], _LONGEST_SUFFIX),
    ]


def _ending_evidence(keys: Keys) -> list[tuple[np.ndarray, int | None]]:
    def by_suffix(column: str, longest: int) -> list[tuple[np.ndarray, int | None]]:
        return [(joint_keys(keys[f"suffix{n}"], keys[column]), n) for n in range(longest, 0, -1)]

    return [
        (joint_keys(keys["form"], keys["tag"]), None),
        (joint_keys(keys["lower"], keys["tag"]), None),
        *by_suffix("tag", _LONGEST_SUFFIX),
        *by_suffix("upos", 3),
    ]


def _first(mapping: KeyMap, evidence: list[tuple[np.ndarray, int | None]]) -> np.ndarray:
    """For each item, the value of its first key that is known, or 0."""
    values, open_ = np.zeros(len(evidence[0][0]), np.int32), np.arange(len(evidence[0][0]))
    for level, (keys, _) in enumerate(evidence):
        found = mapping.get(keys[open_] + np.uint64(level), -1)
        values[open_], open_ = np.maximum(found, 0), open_[found < 0]
    return values
