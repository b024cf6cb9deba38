"""Consecutive sentences as contexts see them: less dropped punctuation, and with multiword tokens joined."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..corpus import Sentence, Span
from ._trees import depths
from .arcs import ArcTable
from .column import Column


class Mask(Protocol):
    """What minimum counts and subsampling have decided about a passage."""

    @property
    def kept(self) -> NDArray[np.bool_]:
        """The positions that are still there, as a word or as a context."""

    @property
    def draws(self) -> NDArray[np.float64] | None:
        """If known, a number below 1 for each position: arcs to it that weigh no more will not be used."""


class Passage:
    """A span's columns, each read when first used.

    With `multiword`, the word of a multiword token that is highest in the tree stands for the whole token. It
    takes the written form and the others' dependents, and the others are no longer `present`.

    Attributes:
        arcs: The arcs of each term of the context that have been worked out or read back, by its number.
    """

    def __init__(
        self, span: Span, sentences: Callable[[], Sequence[Sentence]], *, keep_punct: bool, multiword: bool
    ) -> None:
        self.span = span
        self.sentences = sentences
        self.n_words = span.n_words
        self.arcs: dict[int, ArcTable] = {}
        self._drops_punct = not keep_punct and "upos" in span.columns
        self._joins = multiword and "multiword" in span.columns

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """False for dropped punctuation, and for words that another stands for."""
        if self._drops_punct and "PUNCT" in (tags := self.span.strings("upos")):
            present = self.span.ids("upos") != tags.index("PUNCT")
        else:
            present = np.ones(self.n_words, bool)
        if self._joins:
            present &= self._stand_ins == np.arange(self.n_words)
        return present

    @cached_property
    def head(self) -> NDArray[np.int32]:
        """The position of each word's head, or -1."""
        head = self.span.head
        if not self._joins:
            return head
        stays = (head >= 0) & (self._stand_ins == np.arange(self.n_words))
        return np.where(stays, self._stand_ins[head], np.int32(-1))

    @cached_property
    def sentence(self) -> NDArray[np.int32]:
        """The number within the passage of each word's sentence."""
        lengths = np.diff(self.span.offsets)
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def column(self, name: str) -> Column:
        """One of the corpus's columns. Its names are the same in every passage."""
        ids, names = self.span.ids(name), self.span.strings(name)
        if not self._joins or name not in ("form", "lemma"):
            return Column(ids, names)
        first, _, written = self.span.multiword
        ids = ids.copy()
        if name == "form":
            ids[self._stand_ins[first]] = written
            return Column(ids, names)
        ids[self._stand_ins[first]] = written + len(names)
        return Column(ids, _LemmasThenForms(names, self.span.strings("form")))

    def adopt(self, arcs: ArcTable) -> ArcTable:
        """Arcs between the span's own words, moved to the words that stand for them."""
        if not self._joins:
            return arcs
        moved = arcs._replace(words=self._stand_ins[arcs.words], contexts=self._stand_ins[arcs.contexts])
        return moved.where((moved.words != moved.contexts) | (arcs.words == arcs.contexts))

    @cached_property
    def _stand_ins(self) -> NDArray[np.int32]:
        """The position that stands for each position. Taking the highest word cannot make a cycle."""
        first, last, _ = self.span.multiword
        sizes = last - first + 1
        starts = np.cumsum(sizes) - sizes
        members = np.repeat(first - starts, sizes) + np.arange(sizes.sum())
        depth = depths(self.span.head) if "head" in self.span.columns else np.zeros(self.n_words)
        highest = members[np.lexsort((depth[members], np.repeat(first, sizes)))][starts]
        stand_ins = np.arange(self.n_words, dtype=np.int32)
        stand_ins[members] = np.repeat(highest, sizes)
        return stand_ins


class _LemmasThenForms(Sequence[str]):
    """The lemmas, then each form in lower case, which serves a multiword token as its lemma."""

    def __init__(self, lemmas: Sequence[str], forms: Sequence[str]) -> None:
        self._lemmas, self._forms = lemmas, forms

    def __len__(self) -> int:
        return len(self._lemmas) + len(self._forms)

    def __getitem__(self, index: Any) -> Any:
        n_lemmas = len(self._lemmas)
        return self._lemmas[index] if index < n_lemmas else self._forms[index - n_lemmas].lower()
