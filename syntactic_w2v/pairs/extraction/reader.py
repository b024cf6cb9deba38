"""A corpus, cut into batches for one context."""

import json
from bisect import bisect_right
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from ...contexts._arcs import stable_order
from ...contexts.arcs import MAX_REACH, ArcTable, TooManyArcs
from ...contexts.context import Context, Term, terms_by_token, terms_of
from ...contexts.rules import Ancestors, Chain, Neighbourhood, Siblings, Window
from ...contexts.tokens import Token
from ...corpus import Corpus
from ...corpus.batch import Batch
from ...corpus.column import Column
from ..options import PairOptions

T = TypeVar("T")

# A rule, and how far along its chain a word's contexts lie, upwards and downwards.
Reach = tuple[Chain, int, int]
# A batch's first and last sentence, and the file, offset and size of its saved arcs.
ArcRecord = tuple[int, int, str, int, int]

# A batch is large enough to hide Python's share of the work, and small enough to stay in the cache.
_BATCH_ARCS = 400_000
_BATCH_WORDS = (2_000, 128_000)


class BatchReader:
    """Everything that decides a corpus's arcs. Small, and sent to an executor's workers.

    Attributes:
        groups: The context's numbered terms, by the token that spells their contexts.
        window, chains: The commonest contexts, whose pairs are made with no arcs in between: a window that is the
            whole context, and each group that is all chains.
        slow_terms: The terms whose arcs are saved while counting, and read back from then on.
        batch_words: The size of a batch to count or draw.
        listed_words: The size of a batch whose arcs are listed.
    """

    def __init__(self, corpus: Corpus, options: PairOptions) -> None:
        self.corpus, self.options = corpus, replace(options.for_corpus(corpus), executor=None, trim_rule=None)
        self.context: Context = self.options.context
        self.word_token, context_token = self.options.tokens(corpus)
        self.groups = terms_by_token(self.context, context_token, corpus.columns)
        self.word_token.check(corpus.columns)
        self.terms = terms_of(self.context)
        self.window = _lone_window(self.terms)
        self.chains = {token: as_chains(terms.values()) for token, terms in self.groups.items()}
        self.slow_terms = [number for number, term in enumerate(self.terms) if term.rule.worth_keeping]
        density = sum(term.rule.density for term in self.terms)
        self.listed_words = int(np.clip(_BATCH_ARCS / density, *_BATCH_WORDS))
        self.batch_words = _BATCH_WORDS[1] if self.window else self.listed_words
        self.saved_arcs: list[ArcRecord] = []

    @property
    def tokens(self) -> list[Token]:
        """The different tokens of both sides."""
        return list(dict.fromkeys([self.word_token, *self.groups]))

    def batch(self, start: int, stop: int) -> Batch:
        """These sentences, with their saved arcs if one record covers them."""
        options = self.options
        batch = self.corpus.span(start, stop).read_as(
            keep_punct=options.keep_punct, multiword=options.multiword
        )
        if self.saved_arcs:
            record = self.saved_arcs[bisect_right(self.saved_arcs, start, key=lambda each: each[0]) - 1]
            if stop <= record[1]:
                _restore_arcs(batch, record)
        return batch

    def in_pieces(self, start: int, stop: int, work: Callable[[Batch], T]) -> list[T]:
        """`work` on these sentences: all at once, or in as many halves as their number of arcs demands."""
        batch = self.batch(start, stop)
        try:
            return [work(batch)]
        except TooManyArcs as error:
            if stop - start == 1:
                raise ValueError(
                    f"Cannot take the context {str(self.context)!r} of corpus[{start}], a sentence of "
                    f"{batch.n_words:,} words: {error}. Split the sentence, or use a narrower context."
                ) from None
        middle = (start + stop) // 2
        return self.in_pieces(start, middle, work) + self.in_pieces(middle, stop, work)

    def save_arcs(self, batch: Batch, file: IO[bytes], path: Path) -> ArcRecord:
        """Append to `file`, which will be at `path`, a line of JSON that describes some arrays, then their bytes."""
        arrays: dict[str, Any] = {"offsets": batch.offsets}
        labels = {}
        for term in self.slow_terms:
            arcs = batch.arcs[term]
            arcs = arcs.take(stable_order(arcs.contexts, batch.n_words))
            arrays |= {f"words {term}": arcs.words, f"contexts {term}": arcs.contexts}
            if arcs.weights is not None:
                arrays[f"weights {term}"] = arcs.weights
            if arcs.labels is not None:
                arrays[f"labels {term}"] = arcs.labels.ids
            labels[term] = None if arcs.labels is None else list(arcs.labels.names)
        # Wide items first, after a header of whole words, so that every array is aligned.
        arrays = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))
        header = json.dumps([labels, [(key, array.dtype.str, len(array)) for key, array in arrays.items()]])
        offset = file.tell()
        file.write((header + " " * (-(len(header) + 1) % 8) + "\n").encode())
        file.writelines(arrays.values())
        return batch.start, batch.stop, str(path), offset, file.tell() - offset


def _restore_arcs(batch: Batch, record: ArcRecord) -> None:
    """Does nothing if the file is gone, as when TMPDIR was cleaned: the arcs are then found anew."""
    first, _, path, offset, size = record
    try:
        with Path(path).open("rb") as file:
            file.seek(offset)
            data = file.read(size)
    except FileNotFoundError:
        return
    if len(data) < size:
        return
    at = data.index(b"\n") + 1
    labels, layout = json.loads(data[:at])
    arrays = {}
    for key, dtype, length in layout:
        arrays[key] = np.frombuffer(data, dtype, length, at)
        at += arrays[key].nbytes
    ends = arrays["offsets"][[batch.start - first, batch.stop - first]].astype(np.int32)
    for term, names in labels.items():
        wanted = slice(*arrays[f"contexts {term}"].searchsorted(ends))
        batch.arcs[int(term)] = ArcTable(
            arrays[f"words {term}"][wanted] - ends[0],
            arrays[f"contexts {term}"][wanted] - ends[0],
            None if names is None else Column(arrays[f"labels {term}"][wanted], names),
            arrays[f"weights {term}"][wanted] if f"weights {term}" in arrays else None,
        )


def _lone_window(terms: Collection[Term]) -> Window | None:
    term, *others = terms
    plain = not others and not term.inverted and _is_plain(term)
    return term.rule if plain and isinstance(term.rule, Window) else None


def as_chains(terms: Collection[Term]) -> list[Reach]:
    """The union of `terms`, if they are all made of chains, and otherwise nothing."""
    found: dict[type, Reach] = {}
    for reaches in map(_reaches, terms):
        if not reaches:
            return []
        for rule, up, down in reaches:
            _, most_up, most_down = found.get(type(rule), (rule, 0, 0))
            found[type(rule)] = rule, max(up, most_up), max(down, most_down)
    return list(found.values())


def _reaches(term: Term) -> list[Reach]:
    match term.rule if _is_plain(term) else None:
        case Chain(length) as rule if rule.both_ways:
            return [(rule, length, length)]
        case Chain(length) as rule:
            return [(rule, 0, length) if term.inverted else (rule, length, 0)]
        case Neighbourhood(1):
            return [(Ancestors(1), 1, 1)]
        case Neighbourhood(2):
            return [(Ancestors(2), 2, 2), (Siblings(MAX_REACH), MAX_REACH, MAX_REACH)]
    return []


def _is_plain(term: Term) -> bool:
    return not term.filters and not term.labelled and term.weight == 1
