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
_TAGS = ("xpos", "feats")
_MOST_TAGS = 100  # Czech has over a thousand, and each is a dense column.


def lemma_token(token: str | None) -> str:
    """The lemma, with the tag of `token` if that has one."""
    return "|".join(["lemma", *(token or "").split("|")[1:]])


def _numbers(keys: Iterable[str | None], index: Mapping[str, int]) -> np.ndarray:
    return np.array([-1 if key is None else index.get(key, -1) for key in keys])


def _add(counts: dict[str, sparse.csr_array], batch: Batch, rows: np.ndarray, positions: np.ndarray) -> None:
    for column, matrix in counts.items():
        cells = rows[positions], batch.column(column).ids[positions]
        counts[column] = matrix + sparse.csr_array((np.ones(len(positions), np.int64), cells), matrix.shape)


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
        # The tags again, but only of the uses that are not spelled as their lemma is.
        self._inflected = {column: self._counts[column].copy() for column in _TAGS if column in self._counts}
        if token.name.startswith("lemma") or "lemma" not in corpus.columns:
            self._inflected = {}
        spellings: dict[str, int] = {}
        form_numbers, lemma_numbers = (
            (
                np.array(
                    [
                        spellings.setdefault(word, len(spellings))
                        for word in token.rule.lowered(tables.column(column).names)
                    ]
                )
                for column in ("form", "lemma")
            )
            if self._inflected
            else (np.zeros(0), np.zeros(0))
        )
        for start, stop in pairwise(corpus.bounds(_BATCH_WORDS).tolist() if self._counts else []):
            batch = read(start, stop)
            rows = row_of[batch.column(token.column).ids]
            kept = np.flatnonzero((rows >= 0) & batch.present)
            _add(self._counts, batch, rows, kept)
            if self._inflected:
                differs = (
                    form_numbers[batch.column("form").ids[kept]]
                    != lemma_numbers[batch.column("lemma").ids[kept]]
                )
                _add(self._inflected, batch, rows, kept[differs])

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

    def share_inflected(self) -> np.ndarray:
        """The share of each word's occurrences that are not spelled as their lemma is; 0 without lemmas or tags."""
        for column, counts in self._inflected.items():
            return (counts.sum(axis=1) / np.maximum(self._counts[column].sum(axis=1), 1)).astype(np.float32)
        return np.zeros(self._n_words, np.float32)

    def inflections(self, *, inflected_only: bool = False) -> np.ndarray:
        """Words by the commonest XPOS tags and single features: the share of the word's occurrences with each."""
        source = self._inflected if inflected_only else self._counts
        found = [sparse.csr_array((self._n_words, 0), dtype=np.float32)]
        for column in _TAGS:
            if column in source:
                tags: dict[str, int] = {}
                targets = [
                    [tags.setdefault(tag, len(tags)) for tag in value.split("|") if tag != "_"]
                    for value in self._names[column]
                ]
                found.append(self._shares(column, targets, len(tags), source[column]))
        shares = sparse.hstack(found, format="csc")
        return shares[:, np.argsort(-shares.sum(axis=0), kind="stable")[:_MOST_TAGS]].toarray(order="C")

    def share_within_lemmas(self, tags: np.ndarray, importance: np.ndarray) -> np.ndarray:
        """The share of each column's squares that lies between the forms of one lemma: a case's, but not a gender's.

        Only the first words count, each by its `importance`, and under its commonest lemma.
        """
        words = np.arange(len(importance))
        commonest = self._counts[self._lemma_token.column][words].argmax(axis=1)
        _, lemmas = np.unique(commonest, return_inverse=True)
        members, tags = sparse.csr_array((importance, (lemmas, words))), tags[words]
        means = members @ tags / members.sum(axis=1)[:, None]
        within = importance @ (tags - means[lemmas]) ** 2
        return (within / np.maximum(importance @ tags**2, 1e-12)).astype(np.float32)

    def _shares(
        self, column: str, targets: list[list[int]], width: int, part: sparse.csr_array | None = None
    ) -> sparse.csr_array:
        """Each word's distribution over the column's strings, or a `part` of it, with each sent to its `targets`."""
        counts = self._counts[column]
        starts = np.cumsum([0, *map(len, targets)])
        columns = np.array([target for each in targets for target in each], np.int64)
        sending = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(targets), width))
        return (
            sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1))
            @ (counts if part is None else part)
            @ sending
        ).astype(np.float32)
