"""What a parser said of each word, summed over the corpus."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...corpus import Corpus
from ...corpus.batch import Batch
from ...native._codes import Codes
from ...native._strings import StringIndex
from ...pairs import PairOptions
from ...tasks import in_threads

_Counts = dict[str, sparse.csr_array]  # For each column of the corpus, the words by its strings.

_BATCH_WORDS = 500_000
_TAGS = ("xpos", "feats")
_MOST_TAGS = 100  # Czech has over a thousand, and each is a dense column.


def lemma_token(token: str | None) -> str:
    """The lemma, with the tag of `token` if that has one."""
    return "|".join(["lemma", *(token or "").split("|")[1:]])


def sent_to(keys: Sequence[str | None], index: Mapping[str, int]) -> sparse.csr_array:
    """A row for each key, with a 1 in the column that `index` gives it, if any."""
    columns = _numbers(keys, index)
    known = np.flatnonzero(columns >= 0)
    return sparse.csr_array(
        (np.ones(len(known), np.float32), (known, columns[known])), (len(columns), len(index))
    )


def _numbers(keys: Sequence[str | None], index: Mapping[str, int]) -> np.ndarray:
    """What `index` gives each key, or -1."""
    return np.array([*index.values(), -1], np.int64)[StringIndex(list(index)).find(keys)]


def _counted(
    batch: Batch, rows: np.ndarray, kept: np.ndarray, shapes: Mapping[str, tuple[int, int]]
) -> _Counts:
    """How often the `kept` words of each row have each string. Most cells repeat, so hashing spares SciPy's sort."""
    positions, counts = np.flatnonzero(kept), {}
    row_codes = rows.take(positions) << 32
    for column, shape in shapes.items():
        cells = Codes()
        values = np.bincount(cells.add(row_codes | batch.column(column).ids.take(positions)))
        counts[column] = sparse.csr_array((values, (cells.codes >> 32, cells.codes & 0xFFFFFFFF)), shape)
    return counts


def _add(totals: _Counts, counts: _Counts) -> None:
    for column, part in counts.items():
        totals[column] += part


class Annotations:
    """How often each of `words`, the keys that `options` give, has each lemma and tag."""

    def __init__(
        self, corpus: Corpus, words: Mapping[str, int], options: PairOptions, workers: int = 1
    ) -> None:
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
        if self._inflected:
            spellings = StringIndex(token.rule.lowered(tables.form.names))
            lemma_spellings = spellings.find(token.rule.lowered(tables.lemma.names))
        shapes = {column: total.shape for column, total in self._counts.items()}
        inflected_shapes = {column: shapes[column] for column in self._inflected}

        def count(bounds: tuple[int, int]) -> tuple[_Counts, _Counts]:
            batch = read(*bounds)
            rows = row_of.take(batch.column(token.column).ids)
            kept = (rows >= 0) & batch.present
            counts = _counted(batch, rows, kept, shapes)
            if not inflected_shapes:
                return counts, {}
            differs = spellings.numbers.take(batch.form.ids) != lemma_spellings.take(batch.lemma.ids)
            return counts, _counted(batch, rows, kept & differs, inflected_shapes)

        batches = pairwise(corpus.bounds(_BATCH_WORDS).tolist() if self._counts else [])
        for counts, inflected in in_threads(count, batches, workers):
            _add(self._counts, counts)
            _add(self._inflected, inflected)

    def lemmas(self, index: Mapping[str, int]) -> sparse.csr_array:
        """Words by the lemmas of `index`: the share of the word's occurrences that have the lemma."""
        shares, keys = self._lemma_shares
        return (shares @ sent_to(keys, index)).astype(np.float32)

    @cached_property
    def _lemma_shares(self) -> tuple[sparse.csr_array, Sequence[str | None]]:
        """Words by the lemmas that any of them has, and the key of each of those."""
        column = self._lemma_token.column
        used = np.flatnonzero(self._counts[column].sum(axis=0))
        keys = self._lemma_token.spell_all(map(self._names[column].__getitem__, used.tolist()))
        return self._per_occurrence(column) @ self._counts[column][:, used], keys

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
        commonest = _largest_columns(self._counts[self._lemma_token.column][words])
        _, lemmas = np.unique(commonest, return_inverse=True)
        members, tags = sparse.csr_array((importance, (lemmas, words))), tags[words]
        means = members @ tags / members.sum(axis=1)[:, None]
        within = importance @ (tags - means[lemmas]) ** 2
        return (within / np.maximum(importance @ tags**2, 1e-12)).astype(np.float32)

    def _shares(
        self, column: str, targets: list[list[int]], width: int, part: sparse.csr_array | None = None
    ) -> sparse.csr_array:
        """Each word's distribution over the column's strings, or a `part` of it, with each sent to its `targets`."""
        starts = np.cumsum([0, *map(len, targets)])
        columns = np.array([target for each in targets for target in each], np.int64)
        sending = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(targets), width))
        shares = self._per_occurrence(column) @ (self._counts[column] if part is None else part)
        return (shares @ sending).astype(np.float32)

    def _per_occurrence(self, column: str) -> sparse.dia_array:
        """Turns each word's counts into shares."""
        return sparse.diags_array(1 / np.maximum(self._counts[column].sum(axis=1), 1))


def _largest_columns(counts: sparse.csr_array) -> np.ndarray:
    """`counts.argmax(axis=1)`, which SciPy finds by a loop in Python."""
    width = counts.shape[1]
    ranks = counts.copy()
    ranks.data = counts.data * width - counts.indices  # Of equal counts, the first column ranks highest.
    return -ranks.max(axis=1).toarray().ravel() % width
