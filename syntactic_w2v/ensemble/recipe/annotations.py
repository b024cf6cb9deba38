"""What a parser said of each word, summed over the corpus."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...contexts.tokens import Token
from ...corpus import Corpus

_SPAN_WORDS = 2_000_000
_MOST_TAGS = 100  # Czech has over a thousand, and each is a dense column.


class Annotations:
    """How often each of `words`, which `token` spells, has each lemma and tag. Punctuation is not counted."""

    def __init__(self, corpus: Corpus, words: Mapping[str, int], token: Token) -> None:
        self._corpus, self._n_words = corpus, len(words)
        self._counts: dict[str, sparse.csr_array] = {
            column: sparse.csr_array((len(words), len(corpus.strings(column))), dtype=np.int64)
            for column in ("lemma", "upos", "xpos", "feats")
            if column in corpus.columns
        }
        row_of = np.array([words.get(token.spell(form) or "", -1) for form in corpus.strings("form")])
        is_word = np.array([tag != "PUNCT" for tag in corpus.strings("upos")])
        for start, stop in pairwise(corpus.bounds(_SPAN_WORDS).tolist() if self._counts else []):
            span = corpus.span(start, stop)
            rows = row_of[span.ids("form")]
            kept = np.flatnonzero((rows >= 0) & is_word[span.ids("upos")])
            for column, counts in self._counts.items():
                cells = rows[kept], span.ids(column)[kept]
                self._counts[column] += sparse.csr_array((np.ones(len(kept), np.int64), cells), counts.shape)

    def lemmas(self, index: Mapping[str, int]) -> sparse.csr_array:
        """Words by the lemmas of `index`: the share of the word's occurrences that have the lemma."""
        names = self._corpus.strings("lemma")
        return self._shares("lemma", [[index[name]] if name in index else [] for name in names], len(index))

    def share_outside(self, upos: Collection[str]) -> np.ndarray:
        """The share of each word's occurrences that have none of these tags."""
        if "upos" not in self._counts:
            return np.ones(self._n_words, np.float32)
        return self._shares(
            "upos", [[] if tag in upos else [0] for tag in self._corpus.strings("upos")], 1
        ).sum(axis=1)

    def inflections(self) -> np.ndarray:
        """Words by the commonest XPOS tags and single features: the share of the word's occurrences with each."""
        found = [sparse.csr_array((self._n_words, 0), dtype=np.float32)]
        for column in ("xpos", "feats"):
            if column in self._counts:
                tags: dict[str, int] = {}
                targets = [
                    [tags.setdefault(tag, len(tags)) for tag in value.split("|") if tag != "_"]
                    for value in self._corpus.strings(column)
                ]
                found.append(self._shares(column, targets, len(tags)))
        shares = sparse.hstack(found, format="csc")
        return shares[:, np.argsort(-shares.sum(axis=0), kind="stable")[:_MOST_TAGS]].toarray(order="C")

    def _shares(self, column: str, targets: list[list[int]], width: int) -> sparse.csr_array:
        """Each word's distribution over the column's strings, with each string sent to its `targets`."""
        counts = self._counts[column]
        starts = np.cumsum([0, *map(len, targets)])
        columns = np.array([target for each in targets for target in each], np.int64)
        sending = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(targets), width))
        return (sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1)) @ counts @ sending).astype(
            np.float32
        )
