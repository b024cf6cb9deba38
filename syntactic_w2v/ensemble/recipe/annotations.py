"""What a parser said of each word, summed over the corpus."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...corpus import Corpus
from ...corpus.batch import Batch
from ...pairs import PairOptions

_BATCH_WORDS = 2_000_000
_MOST_TAGS = 100  # Czech has over a thousand, and each is a dense column.


def lemma_token(token: str | None) -> str:
    """The lemma, with the tag of `token` if that has one."""
    return "|".join(["lemma", *(token or "").split("|")[1:]])


def _numbers(keys: Iterable[str | None], index: Mapping[str, int]) -> np.ndarray:
    return np.array([-1 if key is None else index.get(key, -1) for key in keys])


class Annotations:
    """How often each of `words`, the keys that `options` give, has each lemma and tag."""

    def __init__(self, corpus: Corpus, words: Mapping[str, int], options: PairOptions) -> None:
        def read(start: int, stop: int) -> Batch:
            return corpus.span(start, stop).read_as(
                keep_punct=options.keep_punct, multiword=options.multiword
            )

        token, tables, self._n_words = options.tokens(corpus)[0], read(0, 0), len(words)
        self._lemma_token = replace(token, name=lemma_token(token.name))
        columns = [self._lemma_token.column, "upos", "xpos", "feats"]
        self._names = {
            column: tables.column(column).names
            for column in columns
            if column.split("|")[0] in corpus.columns
        }
        self._counts = {
            column: sparse.csr_array((len(words), len(names)), dtype=np.int64)
            for column, names in self._names.items()
        }
        row_of = _numbers(token.spell_all(tables.column(token.column).names), words)
        for start, stop in pairwise(corpus.bounds(_BATCH_WORDS).tolist() if self._counts else []):
            batch = read(start, stop)
            rows = row_of[batch.column(token.column).ids]
            kept = np.flatnonzero((rows >= 0) & batch.present)
            for column, counts in self._counts.items():
                cells = rows[kept], batch.column(column).ids[kept]
                self._counts[column] += sparse.csr_array((np.ones(len(kept), np.int64), cells), counts.shape)

    def lemmas(self, index: Mapping[str, int]) -> sparse.csr_array:
        """Words by the lemmas of `index`: the share of the word's occurrences that have the lemma."""
        column = self._lemma_token.column
        numbers = _numbers(self._lemma_token.spell_all(self._names[column]), index).tolist()
        return self._shares(column, [[number] if number >= 0 else [] for number in numbers], len(index))

    def share_outside(self, upos: Collection[str]) -> np.ndarray:
        """The share of each word's occurrences that have none of these tags."""
        if "upos" not in self._counts:
            return np.ones(self._n_words, np.float32)
        return self._shares("upos", [[] if tag in upos else [0] for tag in self._names["upos"]], 1).sum(
            axis=1
        )

    def inflections(self) -> np.ndarray:
        """Words by the commonest XPOS tags and single features: the share of the word's occurrences with each."""
        found = [sparse.csr_array((self._n_words, 0), dtype=np.float32)]
        for column in ("xpos", "feats"):
            if column in self._counts:
                tags: dict[str, int] = {}
                targets = [
                    [tags.setdefault(tag, len(tags)) for tag in value.split("|") if tag != "_"]
                    for value in self._names[column]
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
