"""One sentence, as strings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, overload

from .batch import Batch
from .blocks import TOKEN_COLUMNS
from .view import CorpusView


class Word(NamedTuple):
    """A word's CoNLL-U fields. `head` counts from 1, is 0 for a root, and is None without trees."""

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int | None
    relation: str


class Sentence(Sequence[Word]):
    """A sequence of words, from indexing or iterating over a `Corpus`. `str` joins its forms with spaces."""

    def __init__(self, words: Sequence[Word], view: CorpusView, number: int) -> None:
        self._words = tuple(words)
        self.view, self.number = view, number

    @property
    def span(self) -> Batch:
        """This sentence as integer columns."""
        return Batch(self.view, self.number, self.number + 1)

    @property
    def document(self) -> int | None:
        """Its document's row in `corpus.documents`, or None if the corpus has no documents."""
        bounds = self.view.documents.bounds
        return int(bounds.searchsorted(self.number, "right")) - 1 if len(bounds) > 1 else None

    @property
    def document_id(self) -> str | None:
        """Its document's id, if that has one."""
        if (number := self.document) is None:
            return None
        return self.view.document_comments(number, number + 1)[0].partition("\n")[0] or None

    def __len__(self) -> int:
        return len(self._words)

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Word]: ...
    def __getitem__(self, index: int | slice) -> Word | Sequence[Word]:
        return self._words[index]

    def __iter__(self) -> Iterator[Word]:
        return iter(self._words)

    def __eq__(self, other: object) -> bool:
        return self._words == other._words if isinstance(other, Sentence) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._words)

    def __str__(self) -> str:
        return " ".join(word.form for word in self._words)

    def __repr__(self) -> str:
        text = str(self)
        return f"<Sentence {text if len(text) <= 200 else text[:197] + '...'!r}>"


def column_values(batch: Batch, column: str) -> list[str]:
    """Each word's string in `column`."""
    return list(map(batch.strings(column).__getitem__, batch.ids(column).tolist()))


def read_sentences(batch: Batch) -> Iterator[Sentence]:
    *fields, relations = (column_values(batch, column) for column in TOKEN_COLUMNS)
    heads = batch.array("head").tolist() if "head" in batch.columns else [None] * batch.n_words
    words = list(map(Word._make, zip(*fields, heads, relations, strict=True)))
    for number, (first, last) in enumerate(pairwise(batch.offsets.tolist()), batch.start):
        yield Sentence(words[first:last], batch.view, number)
